from aemvc.jobs.requests import USER_ATLAS

# Subjects follow the atlas's checksums in their requests, not the age of its files.
ATLAS = ancient(OUT / "atlas" / STATUS)


rule atlas:
    """Build the 93 regions from the recipe, or adopt the user's own."""
    output:
        status=OUT / "atlas" / STATUS,
        files=[OUT / "atlas" / name for name in ("template.nii.gz", "labels.nii.gz", "rois.tsv")],
    log:
        OUT / "logs" / "atlas.log",
    resources:
        mem_mb=growing(2500),
        runtime=growing(10),
    params:
        user=as_request(lambda wildcards: {key: config[key] for key in USER_ATLAS}),
        request=as_request(lambda wildcards: RUN.atlas),
    shell:
        "{PYTHON:q} -m aemvc.jobs atlas --user={params.user:q} --request={params.request:q}"
        " --out={output.status:q} 2> {log:q}"
