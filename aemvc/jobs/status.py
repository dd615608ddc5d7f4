"""The record that each stage leaves, and the wrapper that writes it.

A stage owns one folder. Its `status.json` is written last and whole, so a stage without one never
finished. The record holds the request that it answered: settings, revisions and scan stamps.
"""

import hashlib
import json
import logging
import resource
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any

from aemvc import __version__
from aemvc.errors import ScanRejected
from aemvc.writing import whole_file

STATUS = "status.json"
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


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_inputs(files: list[Path]) -> Record:
    """A scan's path and SHA-256; for a scan of many files, the SHA-256 of theirs, joined."""
    sums = [checksum(file) for file in files]
    overall = sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest()
    return {"path": str(files[0]), "files": len(files), "sha256": overall}


def read_status(folder: Path) -> Record:
    return read_json(folder / STATUS)


def stage(
    *, needs: tuple[str, ...] = (), publishes: tuple[str, ...] = ()
) -> Callable[[Callable[..., Findings]], Callable[..., None]]:
    """Make a job of a function whose `out` is its folder and whose `request` says what to do.

    A rule passes status files, and the function receives their folders. If a stage named in
    `needs` failed, or the function rejects the scan, the failure is recorded and the job succeeds.
    Any other error ends the job, to be retried. `publishes` are its files beside the folder.
    """

    def decorate(work: Callable[..., Findings]) -> Callable[..., None]:
        @wraps(work)
        def job(**options: Any) -> None:
            options = {key: _folder(value) for key, value in options.items()}
            out = options["out"]
            public = [out.parent / name for name in publishes]
            if out.exists():
                shutil.rmtree(out)
            out.mkdir(parents=True)
            for path in public:
                path.unlink(missing_ok=True)
            earlier = (read_status(options[name])["failure"] for name in needs)
            failure, findings = next(filter(None, earlier), None), Findings()
            if failure is None:
                try:
                    findings = work(**options)
                except ScanRejected as rejection:
                    failure = {"stage": out.name, "reason": str(rejection)}
            for message in [*findings.notes, *findings.flags, *([failure] if failure else [])]:
                logger.info("%s", message)
            files = [path.name for path in sorted(out.iterdir())]
            files += [f"../{path.name}" for path in public if path.exists()]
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
