from aemvc.demo import people as demo


def simulated_scans(wildcards):
    return [OUT / "demo" / wildcards.subject / STATUS] if RUN.simulated else []


rule segment_demo_head:
    """Find the tissues of Colin27, from which the simulated people are made."""
    input:
        atlas=ATLAS,
    output:
        OUT / "demo" / "source" / STATUS,
    log:
        OUT / "logs" / "segment_demo_head.log",
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        request=as_request(lambda wildcards: demo.REQUEST),
    shell:
        "{PYTHON:q} -m aemvc.jobs demo_source --atlas={input.atlas:q}"
        " --request={params.request:q} --out={output:q} 2> {log:q}"


rule simulate_person:
    """Write the raw scans of one simulated person."""
    input:
        source=rules.segment_demo_head.output,
    output:
        OUT / "demo" / "{subject}" / STATUS,
    log:
        subject_log("simulate"),
    wildcard_constraints:
        subject=r"simulated-\d+",
    resources:
        mem_mb=growing(1500),
        runtime=growing(2),
    params:
        request=as_request(lambda wildcards: demo.REQUEST),
    shell:
        "{PYTHON:q} -m aemvc.jobs demo_person --source={input.source:q}"
        " --request={params.request:q} --out={output:q} 2> {log:q}"
