from aemvc.learn.parts import PAPER_FIGURES, PAPER_TABLES, paper_parts
from aemvc.learn.protocol import TASKS, Protocol

PAPER_DIR = OUT / "paper"
PAPER_PARTS = OUT / "work" / "paper"


rule paper_experiment:
    """Run a few repeats of one of the paper's experiments."""
    input:
        **COHORT_TABLES,
        settings=recorded("paper_experiment", *VALIDATION_KEYS, revision=LEARNING_REVISION),
    output:
        PAPER_PARTS / "{part}.npz",
    log:
        OUT / "logs" / "paper_experiment" / "{part}.log",
    resources:
        mem_mb=learning_mem_mb,
        runtime=learning_runtime(40 * config["folds"]),
    params:
        settings=settings(*VALIDATION_KEYS, revision=LEARNING_REVISION),
    shell:
        "{PYTHON:q} -m aemvc.jobs paper_experiment --mri={input.mri:q} --pet={input.pet:q}"
        " --cohort={input.cohort:q} --settings={params.settings:q} --part={wildcards.part:q}"
        " --out={output:q} 2> {log:q}"


rule paper_tables:
    """Gather one table for each table and figure of the paper."""
    input:
        **COHORT_TABLES,
        provenance=rules.feature_tables.output.provenance,
        parts=[
            PAPER_PARTS / f"{part}.npz"
            for part in paper_parts(TASKS, Protocol(repeats=config["paper_repeats"]))
        ],
        settings=recorded("paper_tables", *VALIDATION_KEYS, repeats=config["paper_repeats"]),
    output:
        [PAPER_DIR / name for name in PAPER_TABLES],
    log:
        OUT / "logs" / "paper_tables.log",
    resources:
        mem_mb=learning_mem_mb,
        runtime=growing(30),
    params:
        settings=settings(*VALIDATION_KEYS, repeats=config["paper_repeats"]),
    shell:
        "{PYTHON:q} -m aemvc.jobs paper_tables --mri={input.mri:q} --pet={input.pet:q}"
        " --cohort={input.cohort:q} --settings={params.settings:q} --parts={PAPER_PARTS:q}"
        " --out={PAPER_DIR:q} 2> {log:q}"


rule paper_figures:
    """Draw each of those tables."""
    input:
        rules.paper_tables.output,
        atlas=ATLAS,
    output:
        [PAPER_DIR / name for name in PAPER_FIGURES],
    log:
        OUT / "logs" / "paper_figures.log",
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    shell:
        "{PYTHON:q} -m aemvc.jobs paper_figures --atlas={input.atlas:q} --out={PAPER_DIR:q}"
        " 2> {log:q}"


rule paper:
    """Every table and figure of Liu et al. 2021, for this cohort."""
    input:
        rules.paper_tables.output,
        rules.paper_figures.output,
