"""Copies of the report's figures and tables, for Snakemake's --report."""

import shutil
from pathlib import Path

from aemvc.report.files import PACKED


def run(report: Path, out: Path) -> None:
    for part, names in PACKED.items():
        (out / part).mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, (report / part / name for name in names)):
            shutil.copyfile(path, out / part / path.name)
