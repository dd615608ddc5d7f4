import json
import sys
from pathlib import Path

from aemvc.errors import InputError
from aemvc.jobs.config import checked
from aemvc.jobs.run import Run
from aemvc.jobs.status import STATUS, read_json


def or_stop(function, *arguments, **options):
    """Call a function, and show a fault of the input as a message without a traceback."""
    try:
        return function(*arguments, **options)
    except InputError as error:
        sys.exit(f"aemvc: {error}")


config.update(or_stop(checked, config))
if not workflow.is_main_process:
    # A cluster's nodes keep to the settings that the run began with, if config.yaml is edited.
    config.update(read_json(Path(config["output"], "run.json"))["settings"])
RUN = or_stop(Run, config, leading=workflow.is_main_process)
PYTHON = sys.executable
OUT = RUN.out
# Settings that cohort-wide rules depend on, by folder under work/. See `recorded`.
RECORDED = {}
# Subjects with a stage to run. Known once every rule has been read; empty on a cluster's nodes.
UNFINISHED = []


wildcard_constraints:
    subject="[^/]+",


def settings(*keys, **more):
    """Some settings as JSON. A function, since Snakemake reads braces in text as wildcards."""
    return lambda wildcards: json.dumps({key: config[key] for key in keys} | more, sort_keys=True)


def recorded(name, *keys, **more):
    """An input that is renewed when these settings change, even in results that were moved."""
    RECORDED[f"settings/{name}"] = {key: config[key] for key in keys} | more
    return OUT / "work" / "settings" / name / STATUS


def if_outdated(status):
    """An input that is younger than every result, for a rule whose record is missing.

    A missing file alone does not make Snakemake renew a target further on that exists.
    """
    return lambda wildcards: [] if status(wildcards).exists() else RUN.started


def as_request(value):
    return lambda wildcards: json.dumps(value(wildcards))


def request(stage):
    return as_request(lambda wildcards: RUN.requests(wildcards.subject)[stage])


def scan(view):
    def source(wildcards):
        return RUN.scans(wildcards.subject)[view]

    return {
        "scan": lambda wildcards: str(source(wildcards).path),
        "image_id": lambda wildcards: source(wildcards).image_id or "",
    }


def subject_stage(stage):
    return OUT / "subjects" / "{subject}" / stage / STATUS


def subject_log(stage):
    return OUT / "logs" / "subjects" / "{subject}" / f"{stage}.log"


def growing(amount):
    """A resource that doubles with each retry."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)


rule record_settings:
    input:
        if_outdated(lambda wildcards: RUN.work / "settings" / wildcards.name / STATUS),
    output:
        OUT / "work" / "settings" / "{name}" / STATUS,
    localrule: True
    params:
        request=as_request(lambda wildcards: RECORDED[f"settings/{wildcards.name}"]),
    shell:
        "{PYTHON:q} -m aemvc.jobs settings --request={params.request:q} --out={output:q}"
