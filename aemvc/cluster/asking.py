"""Running a scheduler's command, which may be missing, fail or never return."""

import subprocess
from pathlib import Path
from typing import NamedTuple

TIMEOUT_S = 60


class Reply(NamedTuple):
    """`text` is all that the command printed, or else why it printed nothing."""

    succeeded: bool
    text: str

    @property
    def first_line(self) -> str:
        return self.text.partition("\n")[0] or "no reply"


def ask(
    command: list[str], *, input: str = "", cwd: Path | None = None, timeout_s: float | None = None
) -> Reply:
    try:
        done = subprocess.run(
            command,
            input=input,
            cwd=cwd,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout_s or TIMEOUT_S,
        )
    except FileNotFoundError:
        return Reply(False, f"there is no {command[0]} here. Run this on the cluster's login node")
    except subprocess.TimeoutExpired as silence:
        return Reply(False, f"{command[0]} did not answer in {silence.timeout:.0f} seconds")
    return Reply(not done.returncode, f"{done.stdout}\n{done.stderr}".strip())
