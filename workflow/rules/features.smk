def uses_pet(wildcards):
    return "pet" in RUN.scans(wildcards.subject)


def summaries_to_make(wildcards):
    """Finished subjects stay out of the job graph, where a younger file could restart them."""
    forced = workflow.dag_settings.forceall or workflow.dag_settings.forcerun
    subjects = RUN.people if forced and workflow.is_main_process else UNFINISHED
    return [RUN.folder(subject) / "summary" / STATUS for subject in subjects]


rule summarise_subject:
    """Write one subject's features.tsv and pictures."""
    input:
        regions=subject_stage("regions"),
        pet=branch(uses_pet, then=subject_stage("pet_aligned")),
        atlas=ATLAS,
    output:
        subject_stage("summary"),
    log:
        subject_log("summary"),
    priority: 6
    resources:
        mem_mb=growing(1000),
        runtime=growing(3),
    params:
        with_pet=as_request(uses_pet),
        request=request("summary"),
    shell:
        "{PYTHON:q} -m aemvc.jobs summary --atlas={input.atlas:q} --with-pet={params.with_pet:q}"
        " --request={params.request:q} --out={output:q} 2> {log:q}"


rule feature_tables:
    """Gather status.tsv and the two feature tables."""
    input:
        if_outdated(lambda wildcards: RUN.work / "tables" / STATUS),
        subjects=summaries_to_make,
        # The request covers who is in the cohort, so that an edited label changes nothing here.
        cohort=ancient(RUN.sheet),
        atlas=ATLAS,
    output:
        status=OUT / "work" / "tables" / STATUS,
        subjects=OUT / "status.tsv",
        mri=OUT / "features" / "mri.tsv",
        pet=OUT / "features" / "pet.tsv",
        provenance=OUT / "features" / "provenance.json",
    log:
        OUT / "logs" / "feature_tables.log",
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        request=as_request(lambda wildcards: RUN.tables_request),
    shell:
        "{PYTHON:q} -m aemvc.jobs feature_tables --cohort={input.cohort:q} --atlas={input.atlas:q}"
        " --results={OUT:q} --request={params.request:q} --out={output.status:q} 2> {log:q}"


rule features:
    """Imaging and the feature tables. Needs no diagnoses."""
    input:
        rules.cohort.output,
        rules.atlas.output,
        rules.feature_tables.output,
