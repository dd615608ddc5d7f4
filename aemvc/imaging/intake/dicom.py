"""DICOM series: pydicom checks the headers and sorts slices into frames; dcm2niix converts each."""

import errno
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import dcm2niix
import numpy as np

from aemvc.errors import ScanRejected
from aemvc.imaging.intake import limits, mp2rage
from aemvc.imaging.intake.dicom_files import Slice, reading
from aemvc.imaging.intake.dicom_planes import write_slice
from aemvc.imaging.intake.dicom_series import read_series, split_frames
from aemvc.imaging.intake.dicom_tags import frame_timing, label_of, times_of
from aemvc.imaging.intake.faults import Fault
from aemvc.imaging.intake.sidecars import with_sidecars
from aemvc.imaging.intake.stored import Request, stack
from aemvc.imaging.intake.volumes import open_volume

# Ignore the user's own defaults; no sidecar and no compression.
OPTIONS = ("-g", "i", "-b", "n", "-z", "n", "-f", "frame")


def read_dicom(paths: list[Path], request: Request) -> tuple[np.ndarray, np.ndarray]:
    with reading():
        frames = split_frames(read_series(paths, request), request.notes)
        heads, timing = [frame[0].tags for frame in frames], None
        if request.modality == "PET":
            timing = frame_timing([times_of(tags) for tags in heads])
            labels = [label_of(tags) for tags in heads]
            timing = with_sidecars(labels, timing, len(frames), request.sidecars)
        else:
            mp2rage.check_name(str(heads[0].get("SeriesDescription")))
    kept = [frames[number] for number in request.choose_frames(len(frames), timing)]
    first = kept[0][0]
    limits.check_size((*first.shape, sum(part.n_planes for part in kept[0])), len(kept))
    with tempfile.TemporaryDirectory(prefix="aemvc-dicom-") as scratch:
        converted = [_convert(frame, Path(scratch, str(i))) for i, frame in enumerate(kept)]
        try:
            images = [open_volume(path, request) for path in converted]
            # An enhanced T1 shows how many volumes it holds only now.
            n_volumes = sum(image.n_frames for image in images)
            chosen = request.choose_frames(n_volumes, None) if n_volumes > len(kept) else None
            return stack(images, chosen or range(n_volumes), request.modality)
        except ScanRejected as rejection:
            cause = str(rejection)
            for path in converted:
                cause = cause.removeprefix(f"{path} ")
            raise Fault(cause.removesuffix(".")) from None


def _convert(frame: list[Slice], folder: Path) -> Path:
    # Copies, because dcm2niix takes a whole folder, and one folder may hold two scans.
    (folder / "in").mkdir(parents=True)
    for number, part in enumerate(frame):
        write_slice(part, number, folder / "in" / f"{number}.dcm")
    _require_room(folder, 4 * sum(part.n_voxels for part in frame))
    run = subprocess.run(
        [dcm2niix.bin, *OPTIONS, "-o", ".", "in"],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    lines = (run.stdout + run.stderr).splitlines()
    said = "; ".join(line for line in lines if "Error" in line or "Unable" in line)[:300]
    if run.returncode < 0 or "memory" in said.lower() or "alloc" in said.lower():
        raise RuntimeError(f"dcm2niix was stopped (status {run.returncode}). {said}")
    _require_room(folder, 1 << 20)
    outputs = list(folder.glob("*.nii"))
    if run.returncode or not outputs:
        raise Fault(f"could not be converted by dcm2niix ({said or f'status {run.returncode}'})")
    if len(outputs) > 1:
        raise Fault(f"converts to {len(outputs)} images, as a series of several echoes would")
    shutil.rmtree(folder / "in")
    return outputs[0]


def _require_room(folder: Path, n_bytes: int) -> None:
    """dcm2niix does not report a full disk as such, and the scan would get the blame."""
    if shutil.disk_usage(folder).free < n_bytes:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
