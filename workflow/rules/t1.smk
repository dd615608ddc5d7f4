rule intake_t1:
    """Read and check the T1, and settle its geometry."""
    input:
        simulated_scans,
        ATLAS,
    output:
        status=subject_stage("t1"),
        # A copy of the scan, which would be half of a subject's disk. Empty if it was rejected.
        image=temp(touch(subject_stage("t1").with_name("t1.nii.gz"))),
    log:
        subject_log("t1"),
    priority: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(2),
    params:
        **scan("t1"),
        request=request("t1"),
    shell:
        "{PYTHON:q} -m aemvc.jobs t1 --scan={params.scan:q} --image-id={params.image_id:q}"
        " --request={params.request:q} --out={output.status:q} 2> {log:q}"


rule strip_skull_and_correct_acpc:
    """Mask the brain, put AC at the origin and PC on the -y axis, and measure ICV."""
    input:
        t1=rules.intake_t1.output.status,
        image=rules.intake_t1.output.image,
        atlas=ATLAS,
    output:
        subject_stage("acpc"),
    log:
        subject_log("acpc"),
    priority: 2
    resources:
        mem_mb=growing(2000),
        runtime=growing(2),
    params:
        request=request("acpc"),
    shell:
        "{PYTHON:q} -m aemvc.jobs acpc --t1={input.t1:q} --atlas={input.atlas:q}"
        " --device={config[device]:q} --request={params.request:q} --out={output:q} 2> {log:q}"


rule correct_bias:
    """Divide the brain by its N4 bias field."""
    input:
        acpc=subject_stage("acpc"),
    output:
        subject_stage("bias"),
    log:
        subject_log("bias"),
    priority: 3
    resources:
        mem_mb=growing(1000),
        runtime=growing(1),
    params:
        request=request("bias"),
    shell:
        "{PYTHON:q} -m aemvc.jobs bias --acpc={input.acpc:q} --request={params.request:q}"
        " --out={output:q} 2> {log:q}"


rule register_segment_and_label:
    """Warp the atlas, segment the tissues, remove the cerebellum and project the labels."""
    input:
        bias=subject_stage("bias"),
        atlas=ATLAS,
    output:
        subject_stage("regions"),
    log:
        subject_log("regions"),
    priority: 4
    resources:
        mem_mb=growing(2000),
        runtime=growing(10 if config["registration"] == "ants" else 2),
    params:
        request=request("regions"),
    shell:
        "{PYTHON:q} -m aemvc.jobs regions --bias={input.bias:q} --atlas={input.atlas:q}"
        " --device={config[device]:q} --request={params.request:q} --out={output:q} 2> {log:q}"
