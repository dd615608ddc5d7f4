"""Record a group of settings, so that the rules that use them notice a change."""

from pathlib import Path

from aemvc.jobs.status import Findings, Record, stage


@stage()
def run(request: Record, out: Path) -> Findings:
    return Findings()
