"""ECAT 7 volumes, each frame with its own scale factor."""

import math
from pathlib import Path

import numpy as np
from nibabel import ecat

from aemvc.imaging.intake import geometry, limits
from aemvc.imaging.intake.faults import Fault, blaming
from aemvc.imaging.intake.labels import Label
from aemvc.imaging.intake.sidecars import with_sidecars
from aemvc.imaging.intake.stored import Request, StoredImage, stack
from aemvc.imaging.intake.timing import Timing, joined, scanner_timing
from aemvc.imaging.intake.volumes import VoxelBlock, checked_shape

# Readers agree on the stored axes of a head-first, supine patient, and on no other position.
HEAD_FIRST_SUPINE = 3
HEAD_FIRST_SUPINE_AXES = "LPI"
VOLUME_FILE_TYPES = (6, 7)
DTYPES = {1: "u1", 5: ">f4", 6: ">i2", 7: ">i4"}
DIRECTORY_BLOCK = 2
ATTENUATION_BITS = 2 | 4  # measured, calculated


def read_ecat(paths: list[Path], request: Request) -> tuple[np.ndarray, np.ndarray]:
    if request.modality != "PET":
        raise Fault("is ECAT, which holds a PET and not a T1")
    images, timings, labels = [], [], []
    for path in paths:
        with blaming(path):
            image, timing, label = _open(path, request)
        images.append(image)
        timings.append(timing)
        labels.append(label)
    n_frames = sum(image.n_frames for image in images)
    timing = with_sidecars(labels, joined(timings), n_frames, request.sidecars)
    return stack(images, request.choose_frames(n_frames, timing), request.modality)


def _open(path: Path, request: Request) -> tuple[StoredImage, Timing | None, Label]:
    main = _record(path, 1, ecat.hdr_dtype)
    if main["file_type"] not in VOLUME_FILE_TYPES:
        raise Fault("is an ECAT file that holds no reconstructed volume")
    block_numbers = _frame_blocks(path)
    if len(block_numbers) < main["num_frames"]:
        request.notes.append(f"The file holds {len(block_numbers)} of {main['num_frames']} frames.")
    headers = [_record(path, number, ecat.subhdr_dtype) for number in block_numbers]
    grids = {
        tuple(
            header[f"{axis}_{name}"].item()
            for name in ("dimension", "pixel_size")
            for axis in "xyz"
        )
        for header in headers
    }
    if len(grids) > 1:
        raise Fault("has frames of different sizes")
    grid = grids.pop()
    shape, _ = checked_shape(grid[:3])
    calibration = float(main["ecat_calibration_factor"]) or 1.0
    blocks = [
        _voxels(path, number, header, shape, calibration)
        for number, header in zip(block_numbers, headers, strict=True)
    ]

    def fill(frames: dict[int, np.ndarray]) -> None:
        for number, target in frames.items():
            blocks[number].fill({0: target})

    voxel_mm = [10 * size_cm for size_cm in grid[3:]]
    if main["patient_orientation"] == HEAD_FIRST_SUPINE:
        affine = geometry.centred_affine(shape, voxel_mm, HEAD_FIRST_SUPINE_AXES)
    else:
        cause = "is ECAT that does not record a head-first, supine orientation"
        affine = geometry.stated_affine(shape, voxel_mm, request, cause)
    timing = scanner_timing(
        [int(main["scan_start_time"]) + int(h["frame_start_time"]) / 1000 for h in headers],
        [int(header["frame_duration"]) / 1000 for header in headers],
        int(main["dose_start_time"]),
    )
    return StoredImage(path, shape, len(blocks), affine, fill), timing, _label(main, headers[0])


def _label(main: np.void, frame: np.void) -> Label:
    def text(name: str) -> str:
        return main[name].partition(b"\0")[0].decode("latin-1")

    corrections = int(frame["corrections_applied"])  # Many writers leave it at 0.
    return Label(
        tracers=[text("radiopharmaceutical")],
        nuclides=[text("isotope_name")],
        half_life_s=float(main["isotope_halflife"]),
        description=text("study_description"),
        is_corrected=bool(corrections & ATTENUATION_BITS) if corrections else None,
    )


def _frame_blocks(path: Path) -> list[int]:
    """Where each frame's header lies. nibabel's reader never ends on a directory that loops."""
    entries, seen, number = [], set(), DIRECTORY_BLOCK
    while number >= DIRECTORY_BLOCK and number not in seen:
        seen.add(number)
        rows = np.frombuffer(_block(path, number), ">i4").reshape(32, 4).tolist()
        n_free, number, _, n_used = rows[0]
        if n_free + n_used != 31 or n_used < 1:
            break
        entries += [
            (matrix, first) for matrix, first, _, state in rows[1 : n_used + 1] if state in (1, 2)
        ]
        limits.check_frame_count(len(entries))
    if not entries or min(first for _, first in entries) <= DIRECTORY_BLOCK:
        raise Fault("has a corrupt list of frames")
    return [first for _, first in sorted(entries)]


def _voxels(
    path: Path, block_number: int, header: np.void, shape: tuple[int, ...], calibration: float
) -> VoxelBlock:
    if (dtype := DTYPES.get(int(header["data_type"]))) is None:
        raise Fault(f"has the ECAT data type {header['data_type']}, which is not supported")
    block = VoxelBlock(
        path,
        block_number * ecat.BLOCK_SIZE,
        np.dtype(dtype),
        math.prod(shape),
        slope=float(header["scale_factor"]) * calibration,
    )
    block.check()
    return block


def _record(path: Path, block_number: int, dtype: np.dtype) -> np.void:
    return np.frombuffer(_block(path, block_number), dtype.newbyteorder(">"), count=1)[0]


def _block(path: Path, block_number: int) -> bytes:
    with path.open("rb") as file:
        file.seek((block_number - 1) * ecat.BLOCK_SIZE)
        data = file.read(ecat.BLOCK_SIZE)
    if len(data) < ecat.BLOCK_SIZE:
        raise EOFError
    return data
