"""`aemvc run`: Snakemake with our Snakefile, from any folder."""

import os
import sys
from importlib.util import find_spec
from typing import NoReturn

from aemvc.bundle import ROOT

PROFILES = ROOT / "workflow" / "profiles"
EXECUTORS = ("snakemake_executor_plugin_slurm", "snakemake_executor_plugin_cluster_generic")


def snakemake_command(arguments: list[str]) -> list[str]:
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    for argument in arguments:
        if command[-1] == "--profile":
            argument = _profile(argument)
        elif argument.startswith("--profile="):
            argument = f"--profile={_profile(argument.removeprefix('--profile='))}"
        command.append(argument)
    return command


def main(arguments: list[str]) -> NoReturn:
    os.execv(sys.executable, snakemake_command(arguments))


def _profile(name: str) -> str:
    """The path of our profile of that name. Any other name is for Snakemake to find."""
    if name not in {path.name for path in PROFILES.iterdir()}:
        return name
    if not all(map(find_spec, EXECUTORS)):
        sys.exit(
            f"aemvc run: the {name} profile needs Snakemake's cluster plugins. Install aemvc "
            "again with its `cluster` extra: pip install 'path/to/aemvc[cluster]'"
        )
    return str(PROFILES / name)
