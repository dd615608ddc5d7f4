"""Draw the paper's figures from its tables."""

from pathlib import Path

from aemvc.report.brain_maps import Atlas
from aemvc.report.paper.figures import draw_paper


def run(atlas: Path, out: Path) -> None:
    """`atlas` is the status file in the atlas folder."""
    draw_paper(out, Atlas.load(atlas.parent))
