"""Faults that would make a cluster run fail or misread a name, found before any job is queued."""

import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from aemvc.cluster.asking import ask
from aemvc.cluster.patience import least_wait_hours
from aemvc.cluster.slurm import follow_jobs
from aemvc.errors import InputError
from aemvc.wording import some


def check_names(subjects: Iterable[str], arguments: Iterable[object]) -> None:
    """Refuse text that Snakemake cannot carry to a node: it quotes for Python, not for a shell.

    `arguments` are the settings and paths that it puts on a job's command line.
    """
    if unsafe := [subject for subject in subjects if re.search("[,'\"]", subject)]:
        raise InputError(
            f"On a cluster, a subject's id may hold no comma or quote. Rename {some(unsafe)}."
        )
    for text in map(str, arguments):
        if not _reaches_a_shell_unchanged(text):
            raise InputError(
                f"Snakemake cannot pass this to a cluster job: {text}. Drop its quotes and "
                "backslashes, or move the setting to config.yaml."
            )
    if re.search(r"[$`'\"\\%]", str(Path.cwd())):
        raise InputError(
            f"On a cluster, run from a folder without any of $ ` ' \" \\ % in its path, "
            f"not from {Path.cwd()}."
        )
    if re.search(r"[^\w@%+=:,./-]", sys.executable):
        raise InputError(
            "On a cluster, install aemvc in a folder without spaces or shell characters in its "
            f"path, not in {sys.prefix}."
        )
    least_wait_hours()  # Refuses a value that is no number.


def check_slurm() -> None:
    """Make sure that the end of every job will be noticed, which takes sacct and our own check."""
    for command in ("sbatch", "sacct"):
        if not shutil.which(command):
            raise InputError(f"There is no {command} here. Run this on the cluster's login node.")
    reply = ask(["sacct", "--allocations"])
    if not reply.succeeded:
        raise InputError(
            f"The slurm profile needs Slurm's accounting, but sacct says: {reply.text}\n"
            "Without it, run `aemvc run --cores N` inside one job."
        )
    follow_jobs()


def _reaches_a_shell_unchanged(text: str) -> bool:
    quoted = repr(text)
    expanded = quoted.startswith('"') and re.search("[$`]", text)
    return quoted[1:-1] == text and not expanded
