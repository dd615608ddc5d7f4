rule intake_pet:
    """Read and check the PET, and align and average its frames."""
    input:
        simulated_scans,
        ATLAS,
    output:
        subject_stage("pet"),
    log:
        subject_log("pet"),
    priority: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(2),
    params:
        **scan("pet"),
        request=request("pet"),
    shell:
        "{PYTHON:q} -m aemvc.jobs pet --scan={params.scan:q} --image-id={params.image_id:q}"
        " --request={params.request:q} --out={output:q} 2> {log:q}"


rule align_and_measure_pet:
    """Align the PET to its T1, and take each region's mean and SUVR."""
    input:
        pet=subject_stage("pet"),
        regions=subject_stage("regions"),
        atlas=ATLAS,
    output:
        subject_stage("pet_aligned"),
    log:
        subject_log("pet_aligned"),
    priority: 5
    resources:
        mem_mb=growing(1000),
        runtime=growing(1),
    params:
        request=request("pet_aligned"),
    shell:
        "{PYTHON:q} -m aemvc.jobs pet_aligned --pet={input.pet:q} --regions={input.regions:q}"
        " --atlas={input.atlas:q} --request={params.request:q} --out={output:q} 2> {log:q}"
