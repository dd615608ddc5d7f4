"""Ninety real people: our volumes beside FreeSurfer's and DLMUSE's, and how well they know age.

python -m benchmarks.cohort DATA WORK
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import RepeatedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.running import run_ours, show

SHOWN = ("hippocampal formation", "amygdala", "entorhinal cortex", "parahippocampal gyrus")


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def our_volumes(results, people):
    """Grey matter of both sides, but the whole of the ventricles."""
    rows = {}
    for person in people:
        table = read(results / "subjects" / person / "features.tsv")
        volume = table.gm_mm3.where(table.name != "lateral ventricle", table.volume_mm3)
        rows[person] = volume.groupby(table.name).sum()
    return pd.DataFrame(rows).T


def beyond_head_size(volumes, icv):
    """Log volumes, less what a line on the log of ICV explains."""
    design = np.column_stack([np.ones(len(icv)), np.log(icv)])
    return np.log(volumes) - design @ np.linalg.lstsq(design, np.log(volumes))[0]


def age_error_years(features, age):
    model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-1, 3, 15)))
    folds = RepeatedKFold(n_splits=10, n_repeats=5, random_state=0)
    return -cross_val_score(
        model, features, age, cv=folds, scoring="neg_mean_absolute_error"
    ).mean()


def report(reference, results):
    status = read(results / "status.tsv").loc[reference.index]
    icv, age = reference.dlmuse_icv, reference.age
    muse, surfer = (
        reference.filter(regex=f"^{program}:").rename(columns=lambda name: name.partition(":")[2])
        for program in ("dlmuse", "freesurfer")
    )
    ours = our_volumes(results, reference.index)[muse.columns]
    columns = []
    for one, other in (ours, surfer), (muse, surfer), (ours, muse):
        r = beyond_head_size(one, icv).corrwith(beyond_head_size(other, icv))
        drift = np.polyfit(age, np.log(one / other)[SHOWN[0]], 1)[0]
        columns.append([*(f"{x:.2f}" for x in (r.median(), *r[list(SHOWN)])), f"{10 * drift:+.2%}"])
    names = [f"r, {name}" for name in (f"median of {len(r)} regions", *SHOWN)]
    show(
        f"{len(reference)} people",
        ["", "aemvc and FreeSurfer", "DLMUSE and FreeSurfer", "aemvc and DLMUSE"],
        zip([*names, "Hippocampal drift, a decade"], *columns, strict=True),
    )
    error = np.log(status.icv_mm3 / icv)
    features = read(results / "features" / "mri.tsv").loc[reference.index]
    young, old = status.lesion_ml[age < 40], status.lesion_ml[age >= 60]
    rows = [
        ["ICV against DLMUSE's: mean; SD", f"{error.mean():+.1%}; {error.std():.1%}"],
        ["ICV against DLMUSE's: worst", f"{(error - error.median()).abs().max():.1%}"],
        ["Error of age from the features, years", f"{age_error_years(features, age):.2f}"],
        ["`lesion_ml` under 40: median; largest", f"{young.median():.1f}; {young.max():.1f}"],
        ["`lesion_ml` from 60: median; largest", f"{old.median():.1f}; {old.max():.1f}"],
        ["Largest `cavity_ml`", f"{status.cavity_ml.max():.1f}"],
        ["Not `ok`", ", ".join(status.index[status.mri != "ok"]) or "none"],
    ]
    show("The same people", ["", ""], rows)


def main(data, work):
    folder, work = data / "cohort_2mm", work / "cohort"
    sheet = read(folder / "sheet.tsv")
    run_ours(work, [{"subject": name, "t1": folder / t1} for name, t1 in sheet.t1.items()], cores=2)
    report(read(folder / "reference.tsv"), work / "results")


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
