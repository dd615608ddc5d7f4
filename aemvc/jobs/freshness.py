"""Which finished stages still answer today's request.

Snakemake keeps its memory of settings outside the results, where a move or a clean-up loses it.
So the results carry their own: a record that is out of date is set aside while the workflow
runs, which makes Snakemake run its stage, and is put back if that never happens.
"""

import atexit
from collections.abc import Iterable, Mapping
from pathlib import Path

from aemvc.jobs.requests import STAGES
from aemvc.jobs.status import STATUS, Record, read_json

SET_ASIDE = "status.outdated.json"


def last_record(folder: Path) -> Record | None:
    """The stage's record, also if a killed run left it set aside."""
    for name in (STATUS, SET_ASIDE):
        try:
            return read_json(folder / name)
        except (FileNotFoundError, ValueError):
            continue
    return None


def is_current(folder: Path, record: Record | None, request: Record) -> bool:
    return (
        record is not None
        and record["request"] == request
        and all((folder / name).exists() for name in record["files"])
    )


def outdated_stages(
    subject: Path, records: Mapping[str, Record | None], requests: Mapping[str, Record]
) -> list[str]:
    """The stages of one subject that must run, with all that come after them."""
    outdated: list[str] = []
    for name, request in requests.items():
        follows = any(earlier in outdated for earlier in STAGES[name].after)
        if follows or not is_current(subject / name, records[name], request):
            outdated.append(name)
    return outdated


def set_aside(outdated: Iterable[Path], current: Iterable[Path]) -> None:
    """Hide the records in the `outdated` folders until this process ends."""
    _put_back(current)
    hidden = list(outdated)
    for folder in hidden:
        if (folder / STATUS).exists():
            (folder / STATUS).replace(folder / SET_ASIDE)
    atexit.register(_put_back, [folder.absolute() for folder in hidden])


def _put_back(folders: Iterable[Path]) -> None:
    for folder in folders:
        if (folder / SET_ASIDE).exists():
            (folder / SET_ASIDE).replace(folder / STATUS)
