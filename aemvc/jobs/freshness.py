"""Which finished stages still answer today's request.

Snakemake keeps its memory of settings outside the results, where a move or a clean-up loses it.
So the results carry their own: a record that is out of date is set aside while the workflow
runs, and is put back if its stage never does. The rule of a missing record takes `work/started`
as an input, which is younger than any result.
"""

import atexit
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from aemvc.demo import people as demo
from aemvc.errors import InputError
from aemvc.jobs.requests import STAGES
from aemvc.jobs.run import Run
from aemvc.jobs.stamps import MISSING
from aemvc.jobs.status import SET_ASIDE, STATUS, Record, last_record
from aemvc.wording import some
from aemvc.writing import checksum


class Outdated(NamedTuple):
    """The subjects with a stage to run, and those of them that an older revision had finished."""

    unfinished: list[str]
    upgraded: list[str]


def set_aside_outdated(run: Run, groups: Mapping[str, Record]) -> Outdated:
    """`groups` are more requests, by folder in work/."""
    current = _cohort_stages(run, groups)
    unfinished, upgraded, vanished = [], [], []
    atlas = last_record(run.out / "atlas")
    for subject in run.people:
        folder, wanted = run.folder(subject), run.requests(subject)
        records = {name: last_record(folder / name) for name in wanted}
        outdated = _outdated_stages(folder, records, wanted)
        current |= {folder / name: name not in outdated for name in wanted}
        if outdated:
            unfinished.append(subject)
            requests = [(atlas, run.atlas), *((records[name], wanted[name]) for name in wanted)]
            if any(records.values()) and any(
                record and record["request"]["revision"] != request["revision"]
                for record, request in requests
            ):
                upgraded.append(subject)
        for name, scan in run.scans(subject).items():
            was_read = (record := records[name]) and not record["failure"]
            if wanted[name]["stamp"] == MISSING and was_read:
                vanished.append(scan.path)
    if vanished:
        raise InputError(
            f"Scans that were processed before are gone: {some(vanished, 3)}. Nothing was "
            "changed. Mount their drive, or exclude those people in the `exclude` column."
        )
    if unfinished:
        # Snakemake would not remake a subject's files for the sake of tables that exist.
        current[run.work / "tables"] = False
    _put_back(folder for folder, fresh in current.items() if fresh)
    _set_aside([folder for folder, fresh in current.items() if not fresh])
    # New content too: Snakemake passes over a younger input whose checksum it knows.
    run.started.write_text(f"{time.time_ns()}\n")
    return Outdated(unfinished, upgraded)


def _cohort_stages(run: Run, groups: Mapping[str, Record]) -> dict[Path, bool]:
    """For each folder that is no subject's, whether it is current."""
    atlas = run.out / "atlas"
    requests = {run.work / name: request for name, request in groups.items()}
    requests[atlas] = run.atlas
    requests[run.work / "tables"] = run.tables_request
    requests[run.work / "cohort"] = run.cohort_request
    if run.simulated:
        requests |= {run.demo / name: demo.REQUEST for name in ("source", *demo.PEOPLE)}
    current = {
        folder: _is_current(folder, last_record(folder), request)
        for folder, request in requests.items()
    }
    if current[atlas]:
        _check_atlas(atlas)
    current[run.work / "cohort"] &= (run.out / "cohort.tsv").exists()
    return current


def _check_atlas(folder: Path) -> None:
    for name, built in (last_record(folder) or {})["measures"].items():
        if checksum(folder / name) != built:
            raise InputError(
                f"{folder / name} is not as it was built. Remove it to build it again; "
                "for an atlas of your own, see the setting atlas_labels."
            )


def _is_current(
    folder: Path, record: Record | None, request: Record, temporary: tuple[str, ...] = ()
) -> bool:
    return (
        record is not None
        and record["request"] == request
        and all((folder / name).exists() for name in record["files"] if name not in temporary)
    )


def _outdated_stages(
    subject: Path, records: Mapping[str, Record | None], requests: Mapping[str, Record]
) -> list[str]:
    """The stages of one subject that must run, with all that come after them."""
    outdated: list[str] = []
    for name, request in requests.items():
        stage = STAGES[name]
        follows = any(earlier in outdated for earlier in stage.after)
        if follows or not _is_current(subject / name, records[name], request, stage.temporary):
            outdated.append(name)
    return outdated


def _set_aside(folders: list[Path]) -> None:
    """Hide the records in these folders until this process ends."""
    for folder in folders:
        if (folder / STATUS).exists():
            (folder / STATUS).replace(folder / SET_ASIDE)
    atexit.register(_put_back, [folder.absolute() for folder in folders])


def _put_back(folders: Iterable[Path]) -> None:
    for folder in folders:
        if (folder / SET_ASIDE).exists():
            (folder / SET_ASIDE).replace(folder / STATUS)
