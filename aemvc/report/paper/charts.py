"""The two kinds of chart that most figures are made of."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aemvc.report.rows import Rows, column, levels, where
from aemvc.report.style import BLUE, GREEN, GREY, ORANGE, SKY, VERMILION, colour, display_name

LINE_COLOURS = {
    "aemvc": VERMILION,
    "complete": GREY,
    "mdcr": BLUE,
    "mciv": BLUE,
    "mri-only": GREY,
    "pet-only": ORANGE,
    "kcca": SKY,
    "k-com": GREEN,
}
MARKERS = "os^Dv"
THEIRS = "Liu et al. 2021, on their ADNI cohort"
LABELS = {
    "accuracy": "Accuracy (95% CI)",
    "balanced_accuracy": "Balanced accuracy (95% CI)",
    "clustering_accuracy": "Clustering accuracy (\N{PLUS-MINUS SIGN} SD)",
    "clustering_adjusted_rand_index": "Adjusted Rand index (\N{PLUS-MINUS SIGN} SD)",
    "alignment": "Alignment with the labels (\N{PLUS-MINUS SIGN} SD)",
    "centred_alignment": "Centred alignment (\N{PLUS-MINUS SIGN} SD)",
}


def reach(rows: Rows, score: str) -> np.ndarray:
    """The two lengths of each error bar: to the interval's ends, or else one standard deviation."""
    if f"{score}_low" in rows[0]:
        ends = [column(rows, f"{score}_{end}") for end in ("low", "high")]
        return np.abs(ends - column(rows, score))
    return np.tile(column(rows, f"{score}_sd"), (2, 1))


def dots(axes: Axes, rows: Rows, score: str, *, markersize: float = 3.5) -> None:
    """A dot and error bar per method, top down, and the paper's value where the rows hold one."""
    positions = np.arange(len(rows))
    for position, row, value, bar in zip(
        positions, rows, column(rows, score), reach(rows, score).T, strict=True
    ):
        axes.errorbar(
            value,
            position,
            xerr=bar[:, None],
            fmt="o",
            color=colour(row["method"]),
            markersize=markersize,
            elinewidth=0.8,
        )
    if (
        f"liu2021_{score}" in rows[0]
        and np.isfinite(theirs := column(rows, f"liu2021_{score}")).any()
    ):
        axes.plot(
            theirs,
            positions,
            "D",
            color="black",
            markerfacecolor="none",
            markeredgewidth=0.7,
            markersize=markersize + 0.5,
            label=THEIRS,
            zorder=3,
        )
    axes.set_yticks(positions, [display_name(row["method"]) for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="x")


def dot_panels(axes_row: Sequence[Axes], rows: Rows, scores: Sequence[str]) -> None:
    for axes, score in zip(axes_row, scores, strict=True):
        dots(axes, rows, score)
        axes.set_xlabel(LABELS[score].replace(" (", "\n("))


def curves(axes: Axes, rows: Rows, setting: str, score: str, xlabel: str) -> None:
    """A line per method over a setting, nudged sideways so that the error bars stay apart."""
    methods = levels(rows, "method")
    step = 0.008 * np.ptp(column(rows, setting))
    for index, method in enumerate(methods):
        own = where(rows, method=method)
        axes.errorbar(
            column(own, setting) + step * (index - (len(methods) - 1) / 2),
            column(own, score),
            reach(own, score),
            marker=MARKERS[index],
            color=LINE_COLOURS[method],
            elinewidth=0.5,
            label=display_name(method),
        )
    axes.set(xlabel=xlabel, ylabel=LABELS[score])
    axes.grid(axis="y")


def shared_legend(canvas: Figure) -> None:
    """One legend under the figure, with each label once."""
    entries: dict[str, Artist] = {}
    for axes in canvas.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        canvas.legend(entries.values(), entries, loc="outside lower center", ncols=len(entries))
