"""The commands through which the SGE, PBS and LSF profiles reach their scheduler."""

import shlex
import sys


def submit_command(scheduler: str) -> str:
    return _command("submit", scheduler) + " {resources.mem_mb} {resources.runtime}"


def status_command(scheduler: str) -> str:
    return _command("status", scheduler)


def _command(*arguments: str) -> str:
    return shlex.join([sys.executable, "-m", "aemvc.cluster", *arguments])
