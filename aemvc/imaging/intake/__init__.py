"""Intake: read a scan in any supported format, check it, and settle its geometry once.

A fault of the file raises `ScanRejected`. A fault of the machine, such as too little memory or a
full disk, keeps its own exception, so that it is retried and never excludes a person.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np

from aemvc.errors import ScanRejected
from aemvc.imaging.intake import mp2rage
from aemvc.imaging.intake.cleaning import Cleaned, clean
from aemvc.imaging.intake.faults import blaming
from aemvc.imaging.intake.formats import read_frames
from aemvc.imaging.intake.stored import Modality, Request

__all__ = ["Cleaned", "Scan", "read_pet", "read_t1"]


@dataclass(frozen=True)
class Scan:
    """Finite, non-negative float32 voxels on the input's grid, and what was done to get them."""

    image: nib.Nifti1Image
    notes: list[str]
    cleaned: Cleaned


def read_t1(files: list[Path], *, orientation: str | None = None) -> Scan:
    """A 3D T1. `orientation`, such as LAS, serves only where the header gives none."""
    return _read(files, "T1", orientation)


def read_pet(files: list[Path], *, orientation: str | None = None) -> Scan:
    """A 4D PET that holds only the frames to average, not yet aligned to each other."""
    return _read(files, "PET", orientation)


def _read(files: list[Path], modality: Modality, orientation: str | None) -> Scan:
    if not files:
        raise ScanRejected(f"No file was given for the {modality}.")
    request = Request(modality, orientation, [file for file in files if file.suffix == ".json"])
    with blaming(Path(os.path.commonpath([file.absolute() for file in files]))):
        voxels, affine = read_frames(files, request)
        if modality == "T1":
            mp2rage.check_voxels(voxels[..., 0])
        cleaned = clean(voxels)
    image = nib.Nifti1Image(voxels[..., 0] if modality == "T1" else voxels, None, dtype=np.float32)
    image.set_qform(affine, code="scanner")
    image.set_sform(affine, code="scanner")
    image.header.set_xyzt_units("mm")
    return Scan(image, list(dict.fromkeys(request.notes + cleaned.notes())), cleaned)
