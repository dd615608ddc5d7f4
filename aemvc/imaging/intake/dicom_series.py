"""From the files of a DICOM series to its slices and frames."""

import math
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from aemvc.imaging.intake.dicom_files import Slice, read_slices
from aemvc.imaging.intake.faults import Fault, blaming
from aemvc.imaging.intake.stored import Request
from aemvc.wording import some

WRONG_MODALITIES = {"T1": ("PT", "NM", "CT"), "PET": ("MR", "CT")}
# More of one size and orientation are a second scan.
MAX_PICTURES = 15
MAX_TURN = 0.02  # between the slices of one stack, in radians


def read_series(paths: list[Path], request: Request) -> list[Slice]:
    """The slices of one series of the right modality, each once."""
    found = []
    for path in paths:
        with blaming(path):
            found += read_slices(path, request.modality)
    if not found:
        raise Fault("is DICOM that holds no image")
    found = _without_pictures(found)
    if unused := sorted(path.name for path in set(paths) - {part.path for part in found}):
        request.notes.append(f"Files passed over as no slices of the scan: {some(unused)}.")
    slices = list({(part.instance, part.depth_mm, part.order): part for part in found}.values())
    if repeats := len({part.path for part in found}) - len({part.path for part in slices}):
        request.notes.append(f"Files ignored as copies of other slices: {repeats}.")
    if (modality := slices[-1].tags.get("Modality")) in WRONG_MODALITIES[request.modality]:
        raise Fault(f"is DICOM of modality {modality}, not a {request.modality}")
    _check_one_stack(slices)
    return slices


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
    promised = int(slices[0].tags.get("NumberOfSlices") or 0)
    if 0 < len(depths) < promised != len(slices):
        notes.append(f"The series has {len(depths)} slices, and its header says {promised}.")
    return [list(frame) for frame in zip(*by_depth.values(), strict=True)]


def _without_pictures(slices: list[Slice]) -> list[Slice]:
    """Less the few planning pictures, localisers and screenshots that lie outside the stack."""
    stacks: list[list[Slice]] = []
    for part in slices:
        if stack := next((stack for stack in stacks if _are_alike(stack[0], part)), None):
            stack.append(part)
        else:
            stacks.append([part])
    *others, scan = sorted(stacks, key=_count_planes)
    if others and _count_planes(others[-1]) > min(MAX_PICTURES, _count_planes(scan) / 2):
        return slices
    return scan


def _are_alike(one: Slice, other: Slice) -> bool:
    """A slice that has lost its orientation stays in the stack, to be refused for that."""
    is_turned = one.axes and other.axes and math.dist(one.axes, other.axes) > MAX_TURN
    return (one.shape, one.is_derived) == (other.shape, other.is_derived) and not is_turned


def _count_planes(slices: list[Slice]) -> int:
    return sum(part.n_planes for part in slices)


def _check_one_stack(slices: list[Slice]) -> None:
    if (n_series := len({part.series for part in slices})) > 1:
        raise Fault(f"holds {n_series} DICOM series. Keep one scan to a folder")
    if len({part.shape for part in slices}) > 1:
        raise Fault("holds slices of different sizes")
    for part in slices:
        with blaming(part.path):
            if part.axes is None:
                raise Fault(
                    "records no orientation for each slice, so left cannot be told from right"
                )
            if part.depth_mm is not None and not part.tags.get("PixelSpacing"):
                raise Fault("has no voxel size in its header")
        if math.dist(part.axes, slices[0].axes or ()) > MAX_TURN:
            raise Fault("holds slices of different orientations. Keep one scan to a folder")
