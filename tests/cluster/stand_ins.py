"""Scripts that stand in for a scheduler's commands, and reply in its words."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest


class Dialect(NamedTuple):
    submit: str
    query: str
    job_id: str
    accepted: str
    forgotten: str
    cancel: str
    listed: str


DIALECTS = {
    "sge": Dialect(
        *("qsub", "qstat", "41", "41", "Following jobs do not exist: \n41", "qdel"),
        listed="    410 0.5 aemvc ida Eqw 01/02/2020\n     41 0.5 aemvc ida {} 01/02/2020 10:00:00",
    ),
    "pbs": Dialect(
        *("qsub", "qstat", "41.head", "41.head", "qstat: Unknown Job Id 41.head", "qdel"),
        listed="Job Id: 41.head\n    job_state = {}\n    queue = short",
    ),
    "lsf": Dialect(
        *("bsub", "bjobs", "41", "Job <41> is submitted to queue <normal>."),
        *("Job <41> is not found", "bkill"),
        listed="{}",
    ),
}


class StandIns:
    def __init__(self, folder: Path, monkeypatch: pytest.MonkeyPatch) -> None:
        self.folder = folder
        folder.mkdir()
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(self, name: str, reply: str, *, first: str = "") -> None:
        """A command that notes its arguments, runs the shell code `first`, and prints `reply`."""
        script = self.folder / name
        script.write_text(
            "#!/bin/sh\n"
            '(printf \'%s\\t\' "$@"; echo) >> "$0.calls"\n'
            f"{first}\necho {shlex.quote(reply)}\n"
        )
        script.chmod(0o755)

    def calls(self, name: str) -> list[list[str]]:
        noted = self.folder / f"{name}.calls"
        lines = noted.read_text().splitlines() if noted.exists() else []
        return [line.split("\t")[:-1] for line in lines]
