"""What the headers of a DICOM series say: its slices, its frames and their times."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pydicom
from pydicom.valuerep import TM

from aemvc.imaging.intake.faults import Fault, blaming, check_tracer
from aemvc.imaging.intake.stored import Request
from aemvc.imaging.intake.timing import Timing, scanner_timing

WRONG_MODALITIES = {"T1": ("PT", "NM", "CT"), "PET": ("MR", "CT")}
DAY_S = 24 * 3600
UNDEFINED_LENGTH = 0xFFFFFFFF


@dataclass(frozen=True)
class Slice:
    """One file. `depth_mm` is None for a multi-frame file, which holds a whole volume."""

    path: Path
    series: str
    instance: str
    modality: str
    tracer: str
    shape: tuple[int, int]
    n_planes: int
    depth_mm: float | None
    slices_promised: int
    order: tuple[float, ...]
    clock_s: float | None
    duration_s: float
    injection_clock_s: float | None

    @property
    def n_voxels(self) -> int:
        return self.shape[0] * self.shape[1] * self.n_planes


def read_series(paths: list[Path], request: Request) -> list[Slice]:
    """The slices of one series of the right modality, each once."""
    slices = {}
    for path in paths:
        with blaming(path):
            part = _read_slice(path)
        slices[part.instance, part.depth_mm, part.order] = part
    if repeats := len(paths) - len(slices):
        request.notes.append(f"Files ignored as copies of other slices: {repeats}.")
    if (n_series := len({part.series for part in slices.values()})) > 1:
        raise Fault(f"holds {n_series} DICOM series. Keep one scan to a folder")
    if len({part.shape for part in slices.values()}) > 1:
        raise Fault("holds slices of different sizes")
    if part.modality in WRONG_MODALITIES[request.modality]:
        raise Fault(f"is DICOM of modality {part.modality}, not a {request.modality}")
    check_tracer(part.tracer)
    return list(slices.values())


def split_frames(slices: list[Slice], notes: list[str]) -> list[list[Slice]]:
    """The volumes of a series in order of time, unless one has a gap."""
    by_depth = defaultdict(list)
    for part in sorted(slices, key=lambda part: part.order):
        by_depth[part.depth_mm].append(part)
    depths = sorted(depth for depth in by_depth if depth is not None)
    if len(depths) == 1:
        raise Fault("is a single DICOM slice. Give the folder that holds the whole series")
    gaps = [far - near for near, far in pairwise(depths)]
    if gaps and max(gaps) - min(gaps) > 0.1 * min(gaps):
        raise Fault(
            f"has missing or uneven slices: they are {min(gaps):.3g} to {max(gaps):.3g} mm apart"
        )
    if len({len(parts) for parts in by_depth.values()}) > 1:
        raise Fault("has missing slices: some frames have fewer than others")
    # Only a note: a resampled image may keep the count of its original.
    if 0 < len(depths) < (promised := slices[0].slices_promised) != len(slices):
        notes.append(f"The series has {len(depths)} slices, and its header says {promised}.")
    return [list(frame) for frame in zip(*by_depth.values(), strict=True)]


def frame_timing(frames: list[list[Slice]]) -> Timing | None:
    """Times of day are compared without their dates, which anonymisers shift or remove."""
    heads = [frame[0] for frame in frames]
    clocks = [part.clock_s for part in heads if part.clock_s is not None]
    if len(clocks) < len(heads):
        return None

    def since_start(clock_s: float) -> float:
        return (clock_s - clocks[0] + DAY_S / 2) % DAY_S - DAY_S / 2

    injection = heads[0].injection_clock_s
    return scanner_timing(
        [since_start(clock) for clock in clocks],
        [part.duration_s for part in heads],
        None if injection is None else since_start(injection),
    )


def _read_slice(path: Path) -> Slice:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _describe(path, pydicom.dcmread(path, force=True, defer_size="16 KB"))
    except (Fault, EOFError, MemoryError):
        raise
    except Exception as error:  # pydicom raises a dozen kinds on a damaged file.
        if isinstance(error, OSError) and error.errno is not None:
            raise
        raise Fault(f"has a corrupt DICOM header ({str(error)[:100]})") from None


def _describe(path: Path, header: pydicom.Dataset) -> Slice:
    pixels = header.get_item("PixelData", keep_deferred=True)
    if pixels is None:
        raise Fault("is cut short, or is DICOM that holds no image")
    n_planes = int(header.get("NumberOfFrames") or 1)
    drug = (header.get("RadiopharmaceuticalInformationSequence") or [pydicom.Dataset()])[0]
    injection = drug.get("RadiopharmaceuticalStartTime")
    part = Slice(
        path=path,
        series=str(header.get("SeriesInstanceUID")),
        instance=str(header.get("SOPInstanceUID")),
        modality=str(header.get("Modality")),
        tracer=str(drug.get("Radiopharmaceutical") or ""),
        shape=(int(header.Columns), int(header.Rows)),
        n_planes=n_planes,
        depth_mm=_depth_mm(header, n_planes),
        slices_promised=int(header.get("NumberOfSlices") or 0),
        order=tuple(
            float(header.get(name) or 0)
            for name in ("FrameReferenceTime", "ImageIndex", "InstanceNumber")
        ),
        clock_s=_clock_s(header.get("AcquisitionTime")),
        duration_s=float(header.get("ActualFrameDuration") or 0) / 1000,
        injection_clock_s=_clock_s(
            injection or str(drug.get("RadiopharmaceuticalStartDateTime") or "")[8:14]
        ),
    )
    if isinstance(pixels, pydicom.dataelem.RawDataElement) and pixels.length != UNDEFINED_LENGTH:
        if pixels.length < part.n_voxels * int(header.BitsAllocated) // 8:
            raise Fault("holds fewer pixels than its header claims")
        if pixels.value_tell + pixels.length > path.stat().st_size:
            raise EOFError
    return part


def _depth_mm(header: pydicom.Dataset, n_planes: int) -> float | None:
    """How far along the stack a slice lies."""
    axes, position = header.get("ImageOrientationPatient"), header.get("ImagePositionPatient")
    if n_planes > 1 and "PerFrameFunctionalGroupsSequence" in header:
        groups = [*header.get("SharedFunctionalGroupsSequence", [])]
        groups += header.PerFrameFunctionalGroupsSequence[:1]
        if any("PlaneOrientationSequence" in group for group in groups):
            return None
    if n_planes > 1 or not axes or not position or not any(axes):
        raise Fault("records no orientation for each slice, so left cannot be told from right")
    if not header.get("PixelSpacing"):
        raise Fault("has no voxel size in its header")
    row, column = np.array(axes, float).reshape(2, 3)
    return round(float(np.cross(row, column) @ np.array(position, float)), 2)


def _clock_s(text: object) -> float | None:
    try:
        time = TM(str(text or "").replace(":", ""))
    except ValueError:
        return None
    return 3600 * time.hour + 60 * time.minute + time.second if time else None
