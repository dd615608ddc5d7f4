from aemvc.jobs.requests import LEARNING_REVISION
from aemvc.learn.parts import DIAGNOSIS_FILES, DIAGNOSIS_SUMMARIES, diagnosis_parts, peak_mb
from aemvc.learn.protocol import TASKS

PREPARATION_KEYS = ("n_features", "adjust", "harmonize", "validation")
VALIDATION_KEYS = (*PREPARATION_KEYS, "folds", "seed", "fill")
SCORING_KEYS = (*VALIDATION_KEYS, "methods", "missing_rate")

COHORT_TABLES = {
    "mri": rules.feature_tables.output.mri,
    "pet": rules.feature_tables.output.pet,
    # Only the labels and covariates count, and not where the scans now lie.
    "cohort": ancient(RUN.sheet),
    "current": [recorded("labels", people=RUN.labels_digest), rules.feature_tables.output.status],
}
DIAGNOSIS_DIR = OUT / "diagnosis"
DIAGNOSIS_PARTS = OUT / "work" / "diagnosis"
DIAGNOSIS = [DIAGNOSIS_DIR / name for name in DIAGNOSIS_FILES]


def cohort_thousands(input):
    """The cohort's size in thousands, from its table of 93 features."""
    return Path(input.mri).stat().st_size / 1e6


def learning_mem_mb(wildcards, input, attempt):
    """Twice the estimate, and twice again with each retry."""
    return 2**attempt * peak_mb(1000 * cohort_thousands(input))


def learning_runtime(fits):
    """Minutes for so many fits of the default methods, which grow with the cube of the cohort."""

    def minutes(wildcards, input, attempt):
        size = cohort_thousands(input)
        return int(2 ** (attempt - 1) * (10 + fits * (0.05 + 0.1 * size**2 + 0.04 * size**3)))

    return minutes


rule select_features:
    """Rank each view's regions by chi-square, for every task."""
    input:
        **COHORT_TABLES,
        settings=recorded("select_features", *PREPARATION_KEYS, revision=LEARNING_REVISION),
    output:
        DIAGNOSIS_DIR / "selection.tsv",
    log:
        OUT / "logs" / "select_features.log",
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        settings=settings(*PREPARATION_KEYS, revision=LEARNING_REVISION),
    shell:
        "{PYTHON:q} -m aemvc.jobs select_features --mri={input.mri:q} --pet={input.pet:q}"
        " --cohort={input.cohort:q} --settings={params.settings:q} --out={output:q} 2> {log:q}"


rule cross_validate:
    """Score every method on a few repeats, or label shuffles, of one task."""
    input:
        **COHORT_TABLES,
        settings=recorded("cross_validate", *SCORING_KEYS, revision=LEARNING_REVISION),
    output:
        DIAGNOSIS_PARTS / "{part}.npz",
    log:
        OUT / "logs" / "cross_validate" / "{part}.log",
    resources:
        mem_mb=learning_mem_mb,
        runtime=learning_runtime(10 * config["folds"]),
    params:
        settings=settings(*SCORING_KEYS, revision=LEARNING_REVISION),
    shell:
        "{PYTHON:q} -m aemvc.jobs cross_validate --mri={input.mri:q} --pet={input.pet:q}"
        " --cohort={input.cohort:q} --settings={params.settings:q} --part={wildcards.part:q}"
        " --out={output:q} 2> {log:q}"


rule fit_model:
    """Fit aemvc-plus on all labelled people, for `aemvc predict`."""
    input:
        **COHORT_TABLES,
        provenance=rules.feature_tables.output.provenance,
        settings=recorded("fit_model", *PREPARATION_KEYS, "seed", revision=LEARNING_REVISION),
    output:
        DIAGNOSIS_DIR / "model.npz",
    log:
        OUT / "logs" / "fit_model.log",
    resources:
        mem_mb=learning_mem_mb,
        runtime=learning_runtime(len(TASKS)),
    params:
        settings=settings(*PREPARATION_KEYS, "seed", revision=LEARNING_REVISION),
    shell:
        "{PYTHON:q} -m aemvc.jobs fit_model --mri={input.mri:q} --pet={input.pet:q}"
        " --cohort={input.cohort:q} --settings={params.settings:q} --out={output:q} 2> {log:q}"


rule diagnosis_tables:
    """Gather the scores, their intervals and the predictions."""
    input:
        **COHORT_TABLES,
        model=rules.fit_model.output[0],
        parts=[DIAGNOSIS_PARTS / f"{part}.npz" for part in diagnosis_parts(TASKS, RUN.protocol)],
        settings=recorded("diagnosis_tables", *SCORING_KEYS, "repeats", "permutations"),
    output:
        [DIAGNOSIS_DIR / name for name in DIAGNOSIS_SUMMARIES],
    log:
        OUT / "logs" / "diagnosis_tables.log",
    resources:
        mem_mb=learning_mem_mb,
        runtime=growing(30),
    params:
        settings=settings(*SCORING_KEYS, "repeats", "permutations"),
    shell:
        "{PYTHON:q} -m aemvc.jobs diagnosis_tables --mri={input.mri:q} --pet={input.pet:q}"
        " --cohort={input.cohort:q} --settings={params.settings:q} --model={input.model:q}"
        " --parts={DIAGNOSIS_PARTS:q} --out={DIAGNOSIS_DIR:q} 2> {log:q}"
