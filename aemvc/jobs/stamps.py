"""Whether a scan is the one that was processed, without reading every scan in every run."""

import hashlib
import os

from aemvc.cohort import ScanSource

MISSING = "missing"


def stamp(scan: ScanSource) -> str:
    """Text that changes whenever a file of the scan is written, replaced or moved.

    Scans out of one zip share their size and time. No copy can set an inode or its change time.
    """
    marks = []
    for file in scan.files():
        try:
            found = file.stat()
        except OSError:
            marks.append(MISSING)
            continue
        times = f"{found.st_mtime_ns}:{found.st_ctime_ns}"
        marks.append(f"{file}:{found.st_ino}:{found.st_size}:{times}")
    if marks[0] == MISSING or os.path.isdir(scan.files()[0]):  # noqa: PTH112
        return MISSING
    return hashlib.sha256(os.fsencode(" ".join(marks))).hexdigest()[:16]
