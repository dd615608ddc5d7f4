"""The paper's tables and figures, drawn from the TSV files of the same names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib import colormaps
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from aemvc.report.brain_maps import Atlas, draw_regions
from aemvc.report.paper.charts import LABELS, curves, dot_panels, dots, shared_legend
from aemvc.report.rows import Rows, column, levels, where
from aemvc.report.style import PAGE_WIDTH_IN, VERMILION, figure
from aemvc.tables import read_tsv

BOTH_SCORES = ("accuracy", "balanced_accuracy")
ALL_SCORES = (*BOTH_SCORES, "clustering_accuracy")


def by_rate(canvas: Figure, rows: Rows, panels: list[tuple[str, Rows, str]]) -> None:
    """A row of dot charts for each panel's title, rows and score, and a column per rate."""
    rates = levels(rows, "missing_rate")
    grid = canvas.subplots(len(panels), len(rates), sharex="row", sharey=True, squeeze=False)
    for axes_row, (title, own, score) in zip(grid, panels, strict=True):
        for axes, rate in zip(axes_row, rates, strict=True):
            dots(axes, where(own, missing_rate=rate), score, markersize=2.8)
            axes.tick_params(labelsize=6.5)
        axes_row[0].set_ylabel(title, fontweight="bold")
        axes_row[len(rates) // 2].set_xlabel(LABELS[score])
    for axes, rate in zip(grid[0], rates, strict=True):
        axes.set_title(f"{float(rate):.0%} of PET hidden")


def clustering(canvas: Figure, rows: Rows) -> None:
    scores = ("clustering_accuracy", "clustering_adjusted_rand_index")
    by_rate(canvas, rows, [("", rows, score) for score in scores])
    chance = [column(rows, "clustering_majority_share")[0], 0.0]
    for position, axes in enumerate(canvas.axes):
        level = chance[2 * position // len(canvas.axes)]
        axes.axvline(
            level, color="black", linestyle=":", linewidth=0.7, label="Everybody in one cluster"
        )


def missing_rate(canvas: Figure, rows: Rows, score: str = "accuracy") -> None:
    tasks = levels(rows, "task")
    canvas.set_figheight(0.9 + 2.1 * len(tasks))
    by_rate(canvas, rows, [(task, where(rows, task=task), score) for task in tasks])


def all_scores(canvas: Figure, rows: Rows) -> None:
    dot_panels(canvas.subplots(1, len(ALL_SCORES), sharey=True), rows, ALL_SCORES)


def one_view(canvas: Figure, rows: Rows) -> None:
    cases = levels(rows, "missing")
    grid = canvas.subplots(len(cases), len(ALL_SCORES), sharex="col", sharey=True, squeeze=False)
    for axes_row, case in zip(grid, cases, strict=True):
        dot_panels(axes_row, where(rows, missing=case), ALL_SCORES)
        axes_row[0].set_ylabel(f"{case[0].upper()}{case[1:]} missing", fontweight="bold")
    for axes in grid.flat:
        axes.label_outer()


def over(
    setting: str, xlabel: str, scores: tuple[str, str] = BOTH_SCORES
) -> Callable[[Figure, Rows], None]:
    def draw(canvas: Figure, rows: Rows) -> None:
        for axes, score in zip(canvas.subplots(1, 2), scores, strict=True):
            curves(axes, rows, setting, score, xlabel)
            if setting == "missing_rate":
                axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))

    return draw


def convergence(canvas: Figure, rows: Rows) -> None:
    axes = canvas.subplots()
    epochs, mean, sd = (column(rows, name) for name in ("epoch", "objective", "objective_sd"))
    axes.fill_between(epochs, mean - sd, mean + sd, color=VERMILION, alpha=0.25, linewidth=0)
    axes.plot(epochs, mean, color=VERMILION)
    axes.set(
        xlabel="Epoch", ylabel="Objective (\N{PLUS-MINUS SIGN} SD over repeats)", ylim=(0, None)
    )
    axes.grid(axis="y")


def top_regions(canvas: Figure, rows: Rows, atlas: Atlas | None) -> None:
    """The first task's ranking as bars and, given an atlas, on the brain in the same colours."""
    rows = where(rows, task=rows[0]["task"])
    views = levels(rows, "view")
    brain_rows = len(views) if atlas else 0
    canvas.set_figheight(2.9 + 1.6 * brain_rows)
    *brains, bars = canvas.subfigures(
        brain_rows + 1, squeeze=False, height_ratios=[1.6] * brain_rows + [2.5]
    ).flat
    for index, (view, axes) in enumerate(
        zip(views, bars.subplots(1, len(views), squeeze=False).flat, strict=True)
    ):
        own = where(rows, view=view)
        features, scores = [row["feature"] for row in own], column(own, "chi2")
        norm = Normalize(0, scores.max() or 1.0)
        axes.barh(
            range(len(own)),
            scores,
            color=colormaps["YlOrRd"](norm(scores)),
            edgecolor="#666666",
            linewidth=0.3,
        )
        axes.set_yticks(
            range(len(own)), [name.replace("_", " ")[:45] for name in features], fontsize=6.5
        )
        axes.set(title=view.upper(), xlabel="Chi-square", ylim=(len(own) - 0.4, -0.6))
        axes.tick_params(axis="y", length=0)
        if atlas:
            brain = brains[index].subplots()
            draw_regions(
                brain, atlas, dict(zip(features, scores, strict=True)), cmap="YlOrRd", norm=norm
            )
            brain.set_ylabel(view.upper(), fontweight="bold")


def draw_paper(folder: Path, atlas: Atlas | None) -> None:
    """A PNG and a PDF for each table in `folder`; Fig 5 also in balanced accuracy."""
    half = "with half of PET hidden"
    drawings: dict[str, tuple[str, float, Callable[[Figure, Rows], None]]] = {
        "table2_clustering": ("K-means on each representation, {task}", 4.2, clustering),
        "table3_mri_missing": ("{task} with PET complete and half of MRI hidden", 3.1, all_scores),
        "fig3_top_regions": (
            "The features ranked highest for {task}",
            3.0,
            partial(top_regions, atlas=atlas),
        ),
        "fig4_feature_count": (
            f"{{task}} {half}",
            3.0,
            over("n_features", "Features kept per view"),
        ),
        "fig5_missing_rate": ("Diagnosis by missing rate", 3.0, missing_rate),
        "fig5_missing_rate_balanced": (
            "Diagnosis by missing rate",
            3.0,
            partial(missing_rate, score="balanced_accuracy"),
        ),
        "fig6_ablation": (f"AEMVC without its constraints, {{task}} {half}", 2.0, all_scores),
        "fig7_one_view": ("{task} with one view wholly missing", 4.8, one_view),
        "fig8_kernel_alignment": (
            "Alignment of the PET kernel, {task}",
            3.0,
            over("missing_rate", "PET hidden", ("alignment", "centred_alignment")),
        ),
        "fig9_representation_size": (
            f"{{task}} {half}",
            3.0,
            over("n_components", "Size of the common representation"),
        ),
        "fig10_convergence": (f"AEMVC's training, {{task}} {half}", 2.7, convergence),
    }
    for name, (title, height_in, draw) in drawings.items():
        rows = read_tsv(folder / f"{name.removesuffix('_balanced')}.tsv")
        title = title.format(task=rows[0]["task"].replace("all", "all classes")) if rows else name
        width_in = PAGE_WIDTH_IN / (1.8 if draw is convergence else 1)
        with figure(folder / name, title, (width_in, height_in)) as canvas:
            if rows:
                draw(canvas, rows)
                shared_legend(canvas)
