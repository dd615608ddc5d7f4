"""The record that each stage leaves, and the wrapper that writes it.

A stage has one folder. Its `status.json` is written last and whole, so a stage without one never
finished. The record holds the request that it answered: settings, revisions and scan stamps.
"""

import json
import logging
import resource
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any

from aemvc import __version__
from aemvc.errors import ScanRejected
from aemvc.jobs.stage_files import stage_files
from aemvc.ledger import not_ours
from aemvc.writing import whole_file

STATUS = "status.json"
SET_ASIDE = "status.outdated.json"
Record = dict[str, Any]
logger = logging.getLogger(__name__)


@dataclass
class Findings:
    """What a stage has to say: numbers, remarks, and reasons to look at the subject."""

    measures: Record = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    inputs: Record = field(default_factory=dict)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_json(path: Path, value: object) -> None:
    with whole_file(path) as file:
        file.write(f"{json.dumps(value, indent=1)}\n".encode())


def read_status(folder: Path) -> Record:
    return read_json(folder / STATUS)


def last_record(folder: Path) -> Record | None:
    """The stage's record, also while it is set aside. Another program's file is refused."""
    for path in (folder / STATUS, folder / SET_ASIDE):
        try:
            record = read_json(path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except ValueError:
            record = None
        if not isinstance(record, dict) or not {"request", "files"} <= record.keys():
            raise not_ours(path)
        return record
    return None


def stage(
    *, needs: tuple[str, ...] = (), inputs: Callable[[Record], Record] = lambda options: {}
) -> Callable[[Callable[..., Findings]], Callable[..., None]]:
    """Make a job of a function whose `out` is its folder and whose `request` says what to do.

    A rule passes status files, and the function receives their folders. If a stage named in
    `needs` failed, or the function rejects the scan, the failure is recorded and the job succeeds.
    Any other error ends the job, to be retried. `inputs` describes what the job reads.
    """

    def decorate(work: Callable[..., Findings]) -> Callable[..., None]:
        @wraps(work)
        def job(**options: Any) -> None:
            options = {key: _folder(value) for key, value in options.items()}
            out = options["out"]
            own = stage_files(out)
            for path in (out / STATUS, out / SET_ASIDE, *own.values()):
                path.unlink(missing_ok=True)
            out.mkdir(parents=True, exist_ok=True)
            read = inputs(options)
            earlier = (read_status(options[name])["failure"] for name in needs)
            failure, findings = next(filter(None, earlier), None), Findings()
            if failure is None:
                try:
                    findings = work(**options)
                except ScanRejected as rejection:
                    failure = {"stage": out.name, "reason": str(rejection)}
            for message in [*findings.notes, *findings.flags, *([failure] if failure else [])]:
                logger.info("%s", message)
            findings.inputs |= read
            files = [name for name, path in own.items() if path.exists()]
            record = {"failure": failure, **vars(findings), "request": options["request"]}
            write_json(out / STATUS, record | {"files": files, "version": __version__} | _cost())

        return job

    return decorate


def _folder(value: object) -> object:
    return value.parent if isinstance(value, Path) and value.name == STATUS else value


def _cost() -> Record:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    per_mb = 2**20 if sys.platform == "darwin" else 2**10
    return {
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": usage.ru_maxrss // per_mb,
    }
