"""Simulated lesions, infarcts and severe Alzheimer's in real heads, against the same heads well.

python -m benchmarks.sick DATA WORK
"""

import json
import sys
from pathlib import Path

import numpy as np

from aemvc.tables import read_tsv
from benchmarks import cases, diseases, overlap
from benchmarks.accuracy import GREY_REGIONS, Results, own_state
from benchmarks.running import run_ours, show

# Millilitres, shape and tone. The networks learnt from aomic0001 alone of these heads.
LESIONS = {
    "aomic0001": [(15, "rim", 2), (40, "rim", 2)],
    "1003": [(40, "patches", 2.2), (15, "spots", 1.8)],
    "1019": [(25, "rim", 2.4), (30, "patches", 1.7)],
    "1116": [(15, "patches", 2.5), (40, "spots", 2.2)],
    "1125": [(30, "rim", 2), (40, "patches", 1.9)],
}
# Direction and radius in millimetres.
INFARCTS = {
    "aomic0001": ((-1, -0.3, 0.4), 28),
    "1019": ((0.5, 1, 0.6), 22),
    "1116": ((0.3, -1, 0), 26),
    "1125": ((1, 0, 0.5), 32),
}
SEVERE = ("aomic0001", "1019", "1116", "1125")
NOT_CORTEX = ("nucleus", "thalamus", "putamen", "pallidus", "amygdala", "hippocampal formation")
CORTEX = [key for key in GREY_REGIONS if not any(word in key[0] for word in NOT_CORTEX)]


def known_head(data, name):
    path, protocol = cases.reference_labels(data, name)
    labels, head = cases.read(path), cases.read(cases.real_scans(data)[name])
    white, first_cortex = ([2, 41], 1000) if protocol == "freesurfer" else ([44, 45], 100)
    hippocampus, ventricles = (
        np.isin(labels.data, np.hstack(overlap.DEEP[region][protocol]))
        for region in ("hippocampal formation", "lateral ventricle")
    )
    cortex = labels.data >= first_cortex
    return diseases.Known(head, np.isin(labels.data, white), cortex, hippocampus, ventricles)


def write_cases(data, folder):
    """Write each sick head once, and return the true millilitres of what was changed in it."""
    record = folder / "truth.json"
    if record.exists():
        return json.loads(record.read_text())
    folder.mkdir(parents=True, exist_ok=True)
    truth, rng = {}, np.random.default_rng(0)

    def add(case, head, **masks):
        cases.write(folder / f"{case}.nii.gz", head)
        truth[case] = {key: mask.sum() * head.voxel_mm3 / 1000 for key, mask in masks.items()}

    def add_known(case, known):
        add(case, **known._asdict())

    for name, kinds in LESIONS.items():
        known = known_head(data, name)
        add_known(name, known)
        for ml, shape, tone in kinds:
            head, mask = diseases.with_lesions(known, ml, shape, tone, rng)
            add(f"{name}-{shape}-{ml}-tone-{tone}", head, lesion=mask)
        if name in INFARCTS:
            head, mask = diseases.with_infarct(known, *INFARCTS[name], rng)
            add(f"{name}-infarct", head, cavity=mask, cortex=mask & known.cortex)
        if name in SEVERE:
            add_known(f"{name}-severe", diseases.with_severe_alzheimers(known, rng))
    record.write_text(json.dumps(truth))
    return truth


def report(truth, results, status):
    def ml(case, names, column="gm_mm3"):
        values = results.feature(case, column)
        return sum(value for key, value in values.items() if key in names or key[0] in names) / 1000

    def ratio(case, *what):
        return ml(case, *what) / ml(case.partition("-")[0], *what)

    ventricles = ["lateral ventricle"], "volume_mm3"
    lesions, infarcts, severe = [], [], []
    for case, true in truth.items():
        well, state = case.partition("-")[0], own_state(status[case])
        median = f"{np.median(results.change(well, case)):.1%}"
        if "lesion" in true:
            found = float(status[case]["lesion_ml"]) - float(status[well]["lesion_ml"])
            changes = ratio(case, ["caudate nucleus"]), ratio(case, *ventricles)
            lesions.append([case, state, f"{found:.1f}", median, *map(_change, changes)])
        elif "cavity" in true:
            lost = ml(well, CORTEX) - ml(case, CORTEX)
            sizes = true["cavity"], float(status[case]["cavity_ml"]), true["cortex"], lost
            infarcts.append([case, state, *(f"{size:.0f}" for size in sizes), median])
        elif case != well:
            hippocampus, cortex = (
                true[key] / truth[well][key] for key in ("hippocampus", "cortex")
            )
            changes = (
                hippocampus,
                ratio(case, ["hippocampal formation"]),
                cortex,
                ratio(case, CORTEX),
            )
            sizes = f"{true['ventricles']:.0f}", f"{ml(case, *ventricles):.0f}"
            severe.append([case, state, *map(_change, changes), *sizes])
    header = ["Case", "State", "Lesion ml", "Median region", "Caudate", "Ventricles"]
    show("Lesions", header, lesions)
    header = ["Case", "State", "Cavity ml", "found", "Cortex lost, ml", "found", "Median region"]
    show("Infarcts", header, infarcts)
    header = ["Case", "State", "Hippocampus", "found", "Cortex", "found", "Ventricles ml", "found"]
    show("Severe Alzheimer's", header, severe)


def _change(ratio):
    return f"{ratio - 1:+.0%}"


def main(data, work):
    work = work / "sick"
    truth = write_cases(data, work / "simulated")
    rows = [{"subject": case, "t1": work / "simulated" / f"{case}.nii.gz"} for case in truth]
    run_ours(work, rows, cores=2)
    status = {row["subject"]: row for row in read_tsv(work / "results" / "status.tsv")}
    report(truth, Results(work / "results" / "subjects"), status)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
