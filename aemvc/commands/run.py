"""`aemvc run`: Snakemake with our Snakefile, from any folder."""

import os
import sys
from typing import NoReturn

from aemvc.bundle import ROOT


def snakemake_command(arguments: list[str]) -> list[str]:
    return [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), *arguments]


def main(arguments: list[str]) -> NoReturn:
    os.execv(sys.executable, snakemake_command(arguments))
