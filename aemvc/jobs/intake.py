"""What the two intake stages record about the scan that they read."""

import hashlib

from aemvc.cohort.files import ScanSource
from aemvc.imaging.volume import Volume
from aemvc.jobs.stamps import scan_inputs
from aemvc.jobs.status import Record


def files_read(options: Record) -> Record:
    return scan_inputs(ScanSource(options["scan"], options["image_id"] or None))


def voxels_read(image: Volume) -> Record:
    """Equal for two copies of a scan, even if one was compressed or given a new header."""
    return {"voxels_sha256": hashlib.sha256(image.data.tobytes()).hexdigest()}
