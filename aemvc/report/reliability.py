"""The reliability plot: how often the stated probabilities come true."""

from pathlib import Path

import numpy as np

from aemvc.report.rows import column, levels, where
from aemvc.report.style import GREY, colour, display_name, figure
from aemvc.tables import read_tsv


def draw_reliability(folder: Path) -> None:
    """reliability.png from calibration.tsv, for aemvc-plus or else the first method."""
    rows = read_tsv(folder / "calibration.tsv")
    methods = levels(rows, "method")
    method = "aemvc-plus" if "aemvc-plus" in methods or not methods else methods[0]
    tasks = levels(rows, "task")
    title = f"Reliability of {display_name(method)}, out of fold, with 95% intervals"
    size_in = (max(1.8 * len(tasks), 4.0), 2.35 if len(tasks) > 1 else 3.6)
    with figure(folder / "reliability", title, size_in, ["png"]) as canvas:
        for position, task in enumerate(tasks, 1):
            axes = canvas.add_subplot(1, len(tasks), position, aspect="equal", title=task)
            bins = where(rows, task=task, method=method)
            stated, seen = column(bins, "probability"), column(bins, "observed")
            reach = np.abs([column(bins, "observed_low"), column(bins, "observed_high")] - seen)
            axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=0.7)
            axes.errorbar(stated, seen, reach, fmt="o-", color=colour(method), elinewidth=0.6)
            axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="Stated probability")
            axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
            axes.set_ylabel("Observed share" if position == 1 else "")
