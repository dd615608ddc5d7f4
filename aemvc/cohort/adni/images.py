"""Finding the images of an ADNI download, in either folder tree or in none."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from aemvc.cohort.files import (
    FORMATS,
    ScanSource,
    Skipped,
    by_image_id,
    format_of,
    one_format,
    walk,
)
from aemvc.wording import some

SPREAD = "its files are spread over several folders, which must be merged"
PTID = re.compile(r"(?<!\d)\d{3}_S_\d{4,5}(?!\d)")
_NOT_A_PARTICIPANT = re.compile(r"ADNIDOD|(?<!\d)\d{3}_[PV]_\d{4,5}(?!\d)")
_FILE_NAME = re.compile(
    r"_S_\d+_(?P<modality>MR|PT|PET|CT)_(?P<description>.*?)"
    r"(?:_(?:br_raw|[A-Za-z]+)_\d{14,17}(?:_\d+)?[_.]|_S\d+_I\d+)"
)
_SERIES = re.compile(r"_(S\d+)_I\d+")
_PART_NUMBER = re.compile(r"_(\d{1,6})_S\d+_I\d+|_\d{14,17}_(\d{1,6})\.")
_LEAF_FOLDER = re.compile(r"[SI]\d+")
_DATE_FOLDER = re.compile(r"(\d{4}-\d\d-\d\d)_\d\d_\d\d_\d\d")


@dataclass
class Image:
    """One product on disk. What its path does not tell is filled in from the tables."""

    subject: str
    image_id: str | None
    folder: Path
    names: list[str]
    series_id: str | None = None
    modality: str | None = None
    description: str | None = None
    day: date | None = None
    visit_code: str | None = None
    phase: str | None = None
    field_strength: float | None = None
    tracer: str | None = None
    weighting: str | None = None
    date_problem: str | None = None  # Why a table's date could not be read.
    failed_qc_in: str | None = None
    is_selected: bool = False  # By Mayo's QC, as the best of its visit.
    is_spread: bool = False
    series_tracer: str | None = None  # A description in its series that names the tracer.

    @cached_property
    def first_file(self) -> Path:
        return self.folder / next(name for name in self.names if format_of(name))

    @cached_property
    def format(self) -> str | None:
        return format_of(self.first_file.name)

    @cached_property
    def source(self) -> ScanSource:
        is_one_file = sum(not name.endswith(".json") for name in self.names) == 1
        return ScanSource(self.first_file if is_one_file else self.folder, self.image_id)


def find_images(
    root: Path, skipped: list[Skipped], notes: list[str]
) -> tuple[list[Image], list[Path]]:
    """Every image once, and the files that are not part of an image."""
    copies: dict[object, list[Image]] = defaultdict(list)
    others = []
    for folder, names in walk(root, skipped):
        others += [folder / name for name in names if name.endswith(".xml")]
        for image_id, group in by_image_id(names).items():
            used = one_format(group)
            if not any(map(format_of, used)):
                others += [folder / name for name in group]
                continue
            spare = sorted(set(group) - set(used))
            others += [folder / name for name in spare if not format_of(name)]
            if duplicates := [name for name in spare if format_of(name)]:
                reason = f"a second copy of the scan beside it (files: {len(duplicates)})"
                skipped.append(Skipped(folder / duplicates[0], reason))
            if image := _identify(folder, used, image_id, skipped):
                copies[image.subject, image.image_id or folder].append(image)
    images = [_one_copy(same, skipped) for same in copies.values()]
    if spread := [image.image_id for image in images if image.is_spread]:
        notes.append(f"Not used, as their files are spread over several folders: {some(spread)}.")
    return images, others


def _identify(
    folder: Path, names: list[str], image_id: str | None, skipped: list[Skipped]
) -> Image | None:
    name = names[0]
    in_leaf = _LEAF_FOLDER.fullmatch(folder.name)
    dated = _DATE_FOLDER.match(folder.parent.name if in_leaf else folder.name)
    if image_id is None and in_leaf and folder.name.startswith("I"):
        image_id = folder.name
    # The nearest id counts, so that a download kept in a folder named for someone is still read.
    subject = next((m[0] for part in (name, *folder.parts[::-1]) if (m := PTID.search(part))), None)
    is_other_study = _NOT_A_PARTICIPANT.search(name if PTID.search(name) else str(folder / name))
    if is_other_study or subject is None or not (image_id or dated):
        reason = (
            "a phantom, a volunteer or an ADNI-DOD scan"
            if is_other_study
            else "neither its name nor its folders give an ADNI subject and image"
        )
        paths = [folder] if format_of(name) == "DICOM" else [folder / name for name in names]
        skipped += [Skipped(path, reason) for path in paths]
        return None

    image = Image(subject, image_id, folder, names)
    if match := _FILE_NAME.search(name):
        image.modality, image.description = match["modality"], match["description"]
    if match := _SERIES.search(name):
        image.series_id = match[1]
    elif in_leaf and folder.name.startswith("S"):
        image.series_id = folder.name
    if dated:
        image.description = image.description or folder.parents[1 if in_leaf else 0].name
        with suppress(ValueError):
            image.day = date.fromisoformat(dated[1])
    return image


def _one_copy(copies: list[Image], skipped: list[Skipped]) -> Image:
    """The fullest copy of an image, marked if another has slices or frames that it lacks."""
    formats = list(FORMATS)
    best, *rest = sorted(
        copies, key=lambda copy: (formats.index(copy.format or ""), -len(copy.names), not copy.day)
    )
    for other in rest:
        has_more = other.format == best.format and not _parts(other.names) <= _parts(best.names)
        best.is_spread |= has_more
        best.day = best.day or other.day
        reason = SPREAD if has_more else f"a copy of {best.source.shown()}"
        skipped.append(Skipped(other.source.shown(), reason))
    return best


def _parts(names: Iterable[str]) -> set[str]:
    """What tells one slice or frame from another, in copies whose names differ otherwise."""
    images = [name for name in names if format_of(name)]
    numbers = {match[1] or match[2] for name in images if (match := _PART_NUMBER.search(name))}
    return numbers or {name for name in images if format_of(name) == "DICOM"}
