from snakemake.utils import min_version

from aemvc.bundle import ROOT

min_version("9.15")


configfile: ROOT / "config.yaml"


# The settings in the folder where the user runs.
if os.path.exists("config.yaml"):

    configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/cohort.smk"
include: "workflow/rules/atlas.smk"
include: "workflow/rules/demo.smk"
include: "workflow/rules/t1.smk"
include: "workflow/rules/pet.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/learning.smk"
include: "workflow/rules/paper.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/messages.smk"


rule all:
    """Features, diagnosis and report."""
    default_target: True
    input:
        rules.features.input,
        DIAGNOSIS,
        REPORT,
