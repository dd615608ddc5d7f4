"""Reasons to stop a run before it changes anything in its results folder."""

import fcntl
import os
from pathlib import Path

from aemvc.errors import InputError
from aemvc.jobs.footprint import Footprint
from aemvc.jobs.run import Run
from aemvc.wording import some


def claim_results(run: Run, footprint: Footprint) -> None:
    """Lock the results folder, unless this run would spoil it or could not finish."""
    _check_cohort_edits(run)
    _check_covariates(run)
    footprint.check()
    _take_lock(run.out, run.lock)


def _check_cohort_edits(run: Run) -> None:
    public, ours = run.out / "cohort.tsv", run.sheet_as_written
    if not public.is_file() or run.cohort_request["edited_in_place"]:
        return
    if not ours.exists() or ours.read_bytes() != public.read_bytes():
        raise InputError(
            f"{public} holds edits that this run would overwrite. Use them with "
            f"`--config input={public}`, or move that file away."
        )


def _check_covariates(run: Run) -> None:
    """The learning checks this too, but only after hours of imaging."""
    for setting, name, labelled_only in run.protocol.covariates_needed():
        among = [p for p in run.people.values() if p.diagnosis or not labelled_only]
        if lacking := [person.subject for person in among if getattr(person, name) is None]:
            raise InputError(f"The setting {setting} needs the {name} of {some(lacking)}.")


def _take_lock(results: Path, lock: Path) -> None:
    """A lock that the system frees however the run ends, so that none is ever left behind."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    handle = os.open(lock, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"Another run is writing to {results}. Wait for it, or stop it.") from None
    except OSError:
        pass  # Some cluster file systems have no locks.
