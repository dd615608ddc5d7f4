rule cohort:
    """Write cohort.tsv and skipped.tsv, and compute nothing."""
    input:
        if_outdated(lambda wildcards: RUN.sheet.with_name(STATUS)),
    output:
        status=RUN.sheet.with_name(STATUS),
        sheet=RUN.sheet,
    localrule: True
    params:
        request=as_request(lambda wildcards: RUN.cohort_request),
    shell:
        "{PYTHON:q} -m aemvc.jobs cohort --results={OUT:q} --request={params.request:q}"
        " --out={output.status:q}"
