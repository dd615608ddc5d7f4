"""Our accuracy beside stock ANTsPy's, with the same atlas.

    python -m benchmarks.accuracy DATA WORK

docs/validation.md describes DATA. WORK keeps both pipelines' results, so a second run is quick.
"""

import json
import sys
from pathlib import Path

import numpy as np
from nibabel.affines import apply_affine

from aemvc.tables import MISSING, read_tsv
from benchmarks import cases, overlap
from benchmarks.running import run_ours, run_stock, show

NOT_GREY = ("WM", "limb", "ventricle", "callosum", "fornix")
GREY_REGIONS = [key for key in overlap.ROI if not any(word in key[0] for word in NOT_GREY)]
# The landmarks were placed on a copy of Colin27 whose origin differs by this much.
COLIN_OFFSET_MM = (0, 1, 1)
STOCK_LOSS = ("aomic0001", "aomic0001-loss0", "aomic0001-loss10")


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
        row = [name, "trained on" if name in cases.TRAINING else ""]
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


def temporal_table(data, ours):
    """Dice and volume bias in the medial temporal lobe, as means over each group of scans."""
    columns = []
    for names in cases.GROUPS.values():
        scores, horns = [], []
        for name in names:
            path, protocol = cases.reference_labels(data, name)
            truth, (labels, grey) = cases.read(path).data, ours.labels(name)
            scores.append([])
            for region, numbers in overlap.MEDIAL_TEMPORAL.items():
                found = labels if region in overlap.DEEP else grey
                size = overlap.theirs_of(truth, protocol, numbers).sum()
                dice = overlap.mean_dice(found, truth, protocol, {region: numbers})
                scores[-1].append([dice, overlap.ours_of(found, region).sum() / size - 1])
            horn = overlap.theirs_of(truth, protocol, overlap.TEMPORAL_HORN)
            horns.append(overlap.ours_of(labels[horn], "hippocampal formation").mean())
        cells = [f"{dice:.2f}; {bias:+.0%}" for dice, bias in np.mean(scores, axis=0)]
        columns.append([*cells, f"{np.mean(horns):.0%}"])
    names = [*overlap.MEDIAL_TEMPORAL, "Share of the temporal horn taken for hippocampus"]
    show("Dice; volume bias", ["Region", *cases.GROUPS], zip(names, *columns, strict=True))


def repeat_table(ours, stock):
    rows = []
    for pair in (*cases.RESCANS, *((name, f"{name}-reposed") for name in cases.CHANGED_HEADS)):
        row = [" and ".join(pair), f"{np.median(ours.change(*pair)):.1%}"]
        row.append(f"{np.median(stock.change(*pair)):.1%}" if stock.has(pair[1]) else "")
        for region in "hippocampal formation", "perirhinal cortex", "uncus":
            sides = ours.change(*pair, [(region, side) for side in overlap.SIDES])
            row.append("; ".join(f"{change:.1%}" for change in sides))
        rows.append(row)
    header = ["Scans", "Median", "Stock median", "Hippocampus", "Perirhinal", "Uncus"]
    show("Difference of gm_per_icv", header, rows)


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
                if not results.has(f"{head}-loss{percent}"):
                    continue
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
    # Stock takes minutes a scan, so it gets the manual scans and one known loss.
    for name, path in scans.items():
        if path.parent.name == "manual" or name in STOCK_LOSS:
            run_stock(work / "results" / "atlas", path, work / "stock" / name)
    both = ours, stock = Results(work / "results" / "subjects"), Results(work / "stock")
    dice_table(data, labelled, both)
    temporal_table(data, ours)
    repeat_table(ours, stock)
    atrophy_table(data, work, both)
    commissure_table(data, ours)
    status_table(work / "results" / "status.tsv", real)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
