"""Our accuracy beside stock ANTsPy's, with the same atlas.

    python -m benchmarks.accuracy DATA WORK

docs/validation.md describes DATA. WORK keeps both pipelines' results, so a second run is quick.
"""

import json
import sys
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine

from aemvc.jobs.status import read_status
from aemvc.tables import MISSING, read_tsv
from benchmarks import cases, overlap
from benchmarks.running import run_ours, run_stock, show

NOT_GREY = ("WM", "limb", "ventricle", "callosum", "fornix")
GREY_REGIONS = [key for key in overlap.ROI if not any(word in key[0] for word in NOT_GREY)]
# The landmarks were placed on a copy of Colin27 whose origin differs by this much.
COLIN_OFFSET_MM = (0, 1, 1)


class Results:
    """One pipeline's subject folders."""

    def __init__(self, folder):
        self.folder = folder

    def has(self, name):
        return (self.folder / name / "features.tsv").exists()

    def feature(self, name, column):
        rows = read_tsv(self.folder / name / "features.tsv")
        return {
            (r["name"], r["hemisphere"]): np.nan if r[column] == MISSING else float(r[column])
            for r in rows
        }

    def change(self, before, after, regions=GREY_REGIONS):
        """The relative difference of gm_per_icv in each region."""
        one, other = (self.feature(name, "gm_per_icv") for name in (before, after))
        return np.array([2 * abs(one[r] - other[r]) / (one[r] + other[r]) for r in regions])

    def labels(self, name):
        """All labels, and those on grey matter."""
        labels, tissues = (
            cases.read(self.folder / name / f"{image}_native.nii.gz").data
            for image in ("labels", "tissues")
        )
        return labels, labels * (tissues == 2)


def dice_table(data, names, both):
    rows = []
    for name in names:
        path, protocol = cases.reference_labels(data, name)
        truth = cases.read(path).data
        row = [name, "tuning" if name in cases.TUNING else "held out"]
        for results in both:
            if not results.has(name):
                row += ["", ""]
                continue
            for labels, regions in zip(
                results.labels(name), (overlap.DEEP, overlap.CORTEX), strict=True
            ):
                row.append(
                    f"{overlap.mean_dice(labels, truth, protocol, regions):.3f}".replace("nan", "")
                )
        rows.append(row)
    show("Dice", ["Scan", "", "Deep", "Cortex", "Stock deep", "Stock cortex"], rows)


def volume_table(data, names, both):
    references = [cases.reference_labels(data, name) for name in names]
    truths = [(cases.read(path).data, protocol) for path, protocol in references]
    held_out = np.array([name not in cases.TUNING for name in names])
    rows = []
    for region in ("hippocampal formation", "lateral ventricle"):
        expected = np.array([overlap.reference_voxels(*truth, region) for truth in truths])
        for column in ("volume_mm3", "gm_mm3")[: 1 + (region != "lateral ventricle")]:
            row = [region, column]
            for results in both:
                tables = [results.feature(name, column) for name in names]
                found = np.array([t[region, "left"] + t[region, "right"] for t in tables])
                r, r_held = (
                    np.corrcoef(found[k], expected[k])[0, 1] for k in (slice(None), held_out)
                )
                row.append(f"{r:.3f} ({r_held:.3f})")
            rows.append(row)
    show(
        "Correlation with reference volumes (held out)", ["Region", "Column", "Ours", "Stock"], rows
    )


def repeat_table(both):
    pairs = [("1003", "1023"), *((name, f"{name}-reposed") for name in cases.CHANGED_HEADS)]
    rows = [
        [" and ".join(pair)]
        + [f"{np.median(r.change(*pair)):.1%}" if r.has(pair[1]) else "" for r in both]
        for pair in pairs
    ]
    show("Median gm_per_icv difference", ["Scans", "Ours", "Stock"], rows)


def atrophy_table(data, work, both):
    """Recovery of the loss in the reference's region, and of that within the method's own."""
    truth = json.loads((work / "simulated" / "true_loss.json").read_text())
    rows = []
    for head in cases.CHANGED_HEADS:
        reference = cases.read(cases.reference_labels(data, head)[0]).data
        for label, results in zip(("ours", "stock"), both, strict=True):
            if not results.has(f"{head}-loss0"):
                continue
            grey = results.labels(head)[1]
            before = results.feature(f"{head}-loss0", "gm_per_icv")
            for percent in cases.LOSSES:
                after = results.feature(f"{head}-loss{percent}", "gm_per_icv")
                row = [head, label, f"{percent}%"]
                for key, number in cases.SHRUNK.items():
                    share = (1 - after[key] / before[key]) / truth[head][str(percent)][
                        f"{key[1]} {key[0]}"
                    ]
                    affected = np.mean(reference[grey == overlap.ROI[key]] == number)
                    row.append(f"{share:.0%} ({share / affected:.0%})")
                others = [key for key in GREY_REGIONS if key not in cases.SHRUNK]
                elsewhere = results.change(f"{head}-loss0", f"{head}-loss{percent}", others)
                rows.append(
                    [*row, f"{np.median(elsewhere):.2%}", f"{np.percentile(elsewhere, 90):.2%}"]
                )
    header = ["Head", "", "Loss", "Hippocampus", "Middle temporal", "Elsewhere: median", "90th"]
    show("Share of a known loss recovered (of that inside the method's own region)", header, rows)


def icv_table(ours, stock):
    def sizes(name):
        measured = read_status(ours.folder / name / "acpc")["measures"]["icv_mm3"]
        mask = (
            cases.read(stock.folder / name / "mask.nii.gz").data.sum()
            if stock.has(name)
            else np.nan
        )
        return np.array(
            [measured, mask, sum(ours.feature(name, "gm_mm3")[r] for r in GREY_REGIONS)]
        )

    rows = []
    for head in cases.CHANGED_HEADS:
        change = sizes(f"{head}-receded") / sizes(head) - 1
        rows.append([head, *(f"{value:+.1%}".replace("+nan%", "") for value in change)])
    show(
        "A brain drawn back 4 mm from its skull", ["Head", "ICV", "Stock ICV", "Grey matter"], rows
    )


def commissure_table(data, ours):
    lines = (data / "afids" / "tpl-Colin27_afids.fcsv").read_text().splitlines()
    marks = [line.split(",")[1:4] for line in lines if not line.startswith("#")][:2]
    manual = np.array(marks, float) + COLIN_OFFSET_MM
    rows = []
    for name, pose in (("colin27", np.eye(4)), ("colin27-reposed", cases.COLIN_POSE)):
        placed = apply_affine(np.loadtxt(ours.folder / name / "t1_to_acpc.txt") @ pose, manual)
        found = np.loadtxt(ours.folder / name / "acpc" / "commissures_mm.txt")
        rows.append([name, *(f"{mm:.1f}" for mm in np.linalg.norm(placed - found, axis=1))])
    show("Distance from the manual landmarks, mm", ["Scan", "AC", "PC"], rows)


def own_state(row):
    """The MRI's state in a row of status.tsv, were it not one of many scans of one head."""
    reasons = row["reason"].partition("; PET: ")[0].split("; ")
    is_only_alike = all("the same brain as" in reason for reason in reasons)
    return "ok" if row["mri"] == "flagged" and is_only_alike else row["mri"]


def status_table(status, real):
    rows = [row | {"mri": own_state(row)} for row in read_tsv(status) if row["subject"] in real]
    folded = sum(int(row["folded_voxels"]) for row in rows if row["folded_voxels"] != MISSING)
    ratios = [
        float(row["icv_mm3"]) / float(row["brain_mask_ml"]) / 1000
        for row in rows
        if row["mri"] == "ok"
    ]
    print(f"\nICV over the brain mask: {np.mean(ratios):.3f}, SD {np.std(ratios, ddof=1):.3f}")
    show(
        f"{len(rows)} real scans, {folded} folded voxels; those not ok",
        ["Scan", "State", "Reason"],
        [[row["subject"], row["mri"], row["reason"]] for row in rows if row["mri"] != "ok"],
    )


def main(data, work):
    real = cases.real_scans(data)
    scans = real | cases.simulated_scans(data, work / "simulated")
    rows = [{"subject": name, "t1": path} for name, path in scans.items()]
    pairs = cases.pet_pairs(data)
    rows = [row for row in rows if row["subject"] not in pairs]
    rows += [{"subject": name, "t1": pair.t1, "pet": pair.pet} for name, pair in pairs.items()]
    run_ours(work, rows, cores=2)
    labelled = [name for name in real if cases.reference_labels(data, name)]
    # Stock takes minutes a scan, so it gets one of the changed heads and no cortex-free reference.
    for name, path in scans.items():
        wanted = name in labelled and not name.startswith("omega")
        if wanted or name.startswith(f"{cases.CHANGED_HEADS[0]}-"):
            run_stock(work / "results" / "atlas", path, work / "stock" / name)
    both = ours, stock = Results(work / "results" / "subjects"), Results(work / "stock")
    dice_table(data, labelled, both)
    volume_table(data, [name for name in labelled if name.startswith("IXI")], both)
    repeat_table(both)
    atrophy_table(data, work, both)
    icv_table(ours, stock)
    commissure_table(data, ours)
    status_table(work / "results" / "status.tsv", real)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
