from aemvc.report.files import PAGE_FILES
from aemvc.writing import checksum

# Raise it when a change to aemvc/report alters the pages.
REPORT_REVISION = 2
REPORT_DIR = OUT / "report"
REPORT = [REPORT_DIR / name for name in PAGE_FILES]
PAGE_INPUTS = [
    *rules.features.input,
    recorded(
        "report",
        revision=REPORT_REVISION,
        exclusions=config["exclusions"] and checksum(Path(config["exclusions"])),
    ),
]


report: "../report/workflow.rst"


rule report_pages:
    """Write the cohort page and a page for each subject."""
    input:
        PAGE_INPUTS,
        DIAGNOSIS,
    output:
        REPORT[1:],
        index=REPORT[0],
        figures=report(
            directory(RUN.packed / "figures"),
            patterns=["{name}.png"],
            caption="../report/figures.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        tables=report(
            directory(RUN.packed / "tables"),
            patterns=["{name}.tsv"],
            caption="../report/tables.rst",
            category="Tables",
            labels={"table": "{name}"},
        ),
    log:
        OUT / "logs" / "report_pages.log",
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    shell:
        "{PYTHON:q} -m aemvc.jobs report --results={OUT:q} --with-diagnosis=true"
        " --out={output.index:q} 2> {log:q}"
        " && {PYTHON:q} -m aemvc.jobs packed_report --report={REPORT_DIR:q} --out={RUN.packed:q}"


rule qc:
    """The pages without the learning stage, in qc/: for inspection before any score is seen."""
    input:
        PAGE_INPUTS,
    output:
        index=OUT / "qc" / "index.html",
    log:
        OUT / "logs" / "qc.log",
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    shell:
        "{PYTHON:q} -m aemvc.jobs report --results={OUT:q} --with-diagnosis=false"
        " --out={output.index:q} 2> {log:q}"
