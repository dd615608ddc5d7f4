"""Recognising the files of a scan by their content, and passing them to the right reader."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from aemvc.imaging.intake import mp2rage, volumes
from aemvc.imaging.intake.faults import Fault, blaming
from aemvc.imaging.intake.sidecars import sidecar_timing
from aemvc.imaging.intake.stored import Request, stack

NIFTI, DICOM, ECAT = "NIfTI", "DICOM", "ECAT"
DICOM_SUFFIXES = (".dcm", ".ima")
IMAGE_SUFFIXES = (".nii", ".nii.gz", ".hdr", ".mgz", ".mgh", ".v", ".i", *DICOM_SUFFIXES)
# The voxels of a pair are found through their header, and the rest describe a scan.
COMPANION_SUFFIXES = (".img", ".img.gz", ".json", ".mat", ".xml", "dicomdir")
SUPPORTED = "NIfTI, Analyze, MGH, DICOM or ECAT 7"


def read_frames(files: list[Path], request: Request) -> tuple[np.ndarray, np.ndarray]:
    """The 4D float32 voxels of the frames to keep, and their affine."""
    kind, paths = _image_files(files)
    # Imported late, so that a NIfTI scan does not pay for pydicom.
    if kind == DICOM:
        from aemvc.imaging.intake.dicom import read_dicom

        return read_dicom(paths, request)
    if kind == ECAT:
        from aemvc.imaging.intake.ecat import read_ecat

        return read_ecat(paths, request)
    if request.modality == "T1":
        mp2rage.check_name(paths[0].name)
    images = []
    for path in paths:
        with blaming(path):
            images.append(volumes.open_volume(path, request))
    timing = sidecar_timing(images, request.sidecars) if request.modality == "PET" else None
    frames = request.choose_frames(sum(image.n_frames for image in images), timing)
    return stack(images, frames, request.modality)


def _image_files(files: list[Path]) -> tuple[str, list[Path]]:
    found = defaultdict(list)
    if header := next((file for file in files if file.name.lower().endswith(".i.hdr")), None):
        files = [header]
    candidates = [file for file in files if not file.name.lower().endswith(COMPANION_SUFFIXES)]
    for path in candidates or files[:1]:
        with blaming(path):
            if kind := _format(path, must_be_image=len(candidates) <= 1):
                found[kind].append(path)
    if not found:
        raise Fault(f"holds no {SUPPORTED} file")
    if len(found) > 1:
        raise Fault(f"holds both {' and '.join(found)} files. Keep one scan to a folder")
    return found.popitem()


def _format(path: Path, *, must_be_image: bool) -> str | None:
    if path.is_dir():
        raise Fault("is a folder that holds no file of this scan")
    if path.exists() and not path.is_file():
        raise Fault("is not a regular file")
    name, head = path.name.lower(), volumes.read_head(path)
    if head[128:132] == b"DICM":
        return DICOM
    if head.startswith(b"MATRIX7"):
        return ECAT
    if volumes.header_class(head):
        return NIFTI
    if not (must_be_image or name.endswith(IMAGE_SUFFIXES)):
        return None
    if name.endswith(DICOM_SUFFIXES) and head[:2] in (b"\x02\0", b"\x08\0"):
        return DICOM  # Old archives leave out the preamble.
    raise Fault(_why_unreadable(name, head))


def _why_unreadable(name: str, head: bytes) -> str:
    text = head.lstrip().lower()
    if not head:
        return "is empty. Copy or download it again"
    if text.startswith(b"!interfile") or name.endswith((".i", ".i.hdr")):
        return "is HRRT Interfile, which is not supported. Use ADNI's processed version of it"
    if b"<html" in text or text.startswith(b"<!doctype html"):
        return "is a web page (HTML), not a scan. Download it again"
    if text.startswith((b"version https://git-lfs", b"/annex/objects")):
        return "is a Git LFS or git-annex pointer. Fetch its content"
    if head.startswith(b"PK\x03\x04"):
        return "is a zip archive. Unpack it"
    if name.endswith((".img", ".img.gz")):
        return "has no .hdr file beside it"
    return f"is not a {SUPPORTED} file"
