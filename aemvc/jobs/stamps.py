"""Whether a scan is the one that was processed, without reading every scan in every run."""

import hashlib
import os
from pathlib import Path

from aemvc.cohort.files import ScanSource
from aemvc.jobs.status import Record, last_record, read_json, write_json
from aemvc.writing import checksum

MISSING = "missing"


def stamp(scan: ScanSource) -> str:
    """Text that changes whenever a file of the scan is written, replaced or moved.

    Scans out of one zip share their size and time, but no copy can set an inode's change time.
    """
    files = scan.files()
    if not os.path.exists(files[0]) or os.path.isdir(files[0]):  # noqa: PTH110, PTH112
        return MISSING
    return hashlib.sha256(os.fsencode(" ".join(map(_mark, files)))).hexdigest()[:16]


def _mark(file: Path) -> str:
    try:
        found = file.stat()
    except OSError:
        return MISSING
    return f"{file}:{found.st_ino}:{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"


def scan_inputs(scan: ScanSource) -> Record:
    """A scan's path and SHA-256; for a scan of many files, the SHA-256 of theirs, joined."""
    files = scan.files()
    if not all(os.path.isfile(file) and os.access(file, os.R_OK) for file in files):  # noqa: PTH113
        return {}
    sums = [checksum(file) for file in files]
    overall = sums[0] if len(sums) == 1 else hashlib.sha256("".join(sums).encode()).hexdigest()
    return {"path": str(files[0]), "files": len(files), "sha256": overall}


class Stamps:
    """The stamp that each scan goes by: the one it was processed under, while its content holds.

    A scan with a new stamp is read once. `path` remembers the answer, and tells a cluster's nodes.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.known: dict[str, dict[str, str]] = read_json(path) if path.exists() else {}
        self.has_read_scans = False

    def planned(self, intake: Path) -> str:
        """`intake` is the folder of the stage that reads the scan."""
        return self.known[_key(intake)]["goes_by"]

    def current(self, intake: Path, scan: ScanSource) -> str:
        now = goes_by = stamp(scan)
        if self.known.get(_key(intake), {}).get("stamp") == now:
            return self.planned(intake)
        record = last_record(intake)
        if record and record["inputs"] and now not in (MISSING, record["request"]["stamp"]):
            self.has_read_scans = True
            if scan_inputs(scan).get("sha256") == record["inputs"]["sha256"]:
                goes_by = record["request"]["stamp"]
        self.known[_key(intake)] = {"stamp": now, "goes_by": goes_by}
        return goes_by

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_json(self.path, self.known)


def _key(intake: Path) -> str:
    return "/".join(intake.parts[-2:])
