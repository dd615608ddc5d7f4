"""Finding a fact about one plane of an image, wherever classic or enhanced DICOM puts it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from pydicom import Dataset
from pydicom.sr.codedict import Collection, codes
from pydicom.sr.coding import snomed_mapping

from aemvc.imaging.intake.labels import Label, is_corrected
from aemvc.imaging.intake.timing import (
    Timing,
    clock_s,
    scanner_timing,
    seconds_between,
    starts_from_references,
)

DRUGS = "RadiopharmaceuticalInformationSequence"
# The times of day at which a frame began, the most exact first.
STARTS = ("FrameAcquisitionDateTime", "AcquisitionTime", "AcquisitionDateTime")


class Tags:
    """The attributes of several datasets, of which the first that has a value counts."""

    def __init__(self, *datasets: Any) -> None:
        self.datasets = datasets

    def get(self, name: str) -> Any:
        values = (dataset.get(name) for dataset in self.datasets)
        return next((value for value in values if value is not None and value != ""), None)


class Times(NamedTuple):
    """What a plane records of time, in seconds. All but the last two are times of day."""

    starts: tuple[float | None, ...]
    middle: float | None
    series: float | None
    injection: float | None
    since_series: float | None
    duration: float


def planes_of(header: Dataset) -> Iterator[Tags]:
    """A classic file's one plane, or each of an enhanced file's, with its functional groups."""
    shared = _macros((header.get("SharedFunctionalGroupsSequence") or [Dataset()])[0])
    for groups in header.get("PerFrameFunctionalGroupsSequence") or [Dataset()]:
        yield Tags(*_macros(groups), *shared, header)


def label_of(tags: Tags) -> Label:
    drugs = [*(tags.get(DRUGS) or []), tags]
    tracers = [str(drug.get("Radiopharmaceutical") or "") for drug in drugs]
    tracers += _coded(drugs, "RadiopharmaceuticalCodeSequence", codes.cid4021)
    return Label(
        tracers=tracers,
        nuclides=_coded(drugs, "RadionuclideCodeSequence", codes.cid4020),
        half_life_s=_number(Tags(*drugs).get("RadionuclideHalfLife")),
        description=str(tags.get("SeriesDescription") or ""),
        is_corrected=is_corrected(tags),
    )


def times_of(tags: Tags) -> Times:
    drug = Tags(*(tags.get(DRUGS) or []), *tags.datasets)
    injections = (_clock(drug, f"RadiopharmaceuticalStart{end}") for end in ("Time", "DateTime"))
    reference_ms = _number(tags.get("FrameReferenceTime"))
    duration_ms = tags.get("FrameAcquisitionDuration") or tags.get("ActualFrameDuration")
    return Times(
        starts=tuple(_clock(tags, name) for name in STARTS),
        middle=_clock(tags, "FrameReferenceDateTime"),
        series=_clock(tags, "SeriesTime"),
        injection=next((time for time in injections if time is not None), None),
        since_series=None if reference_ms is None else reference_ms / 1000,
        duration=(_number(duration_ms) or 0) / 1000,
    )


def frame_timing(frames: list[Times]) -> Timing | None:
    """By the first kind of time that tells the frames apart."""
    injection, duration_s = frames[0].injection, [frame.duration for frame in frames]

    def counted_from(origin: float | None, start_s: list[float]) -> Timing | None:
        if origin is None or injection is None:
            return scanner_timing(start_s, duration_s, None)
        return scanner_timing(start_s, duration_s, seconds_between(origin, injection))

    centred = [None if f.middle is None else f.middle - f.duration / 2 for f in frames]
    for column in (*zip(*(frame.starts for frame in frames), strict=True), centred):
        if clocks := _if_distinct(column):
            return counted_from(clocks[0], [seconds_between(clocks[0], time) for time in clocks])
    if not (references := _if_distinct([frame.since_series for frame in frames])):
        return None
    start_s = starts_from_references(references, duration_s)
    origin = frames[0].series
    began = next((time for time in frames[0].starts if time is not None), None)
    # A series that was reconstructed later has a later time, and none starts before its scan.
    if began is not None and (
        origin is None or not 0 <= seconds_between(origin, began) <= start_s[0]
    ):
        origin = began - start_s[0]
    return counted_from(origin, start_s)


def _if_distinct(times: Any) -> list[float]:
    known = [time for time in times if time is not None]
    return known if len(set(known)) == len(times) else []


def _macros(groups: Dataset) -> list[Dataset]:
    sequences = (groups[tag] for tag in groups.keys() if not tag.is_private)  # noqa: SIM118
    return [each.value[0] for each in sequences if each.VR == "SQ" and each.value]


def _coded(drugs: list[Any], sequence: str, standard: Collection) -> list[str]:
    """What each code is said to mean, and what it means in the standard's list."""
    meanings = {code.value: code.meaning for code in standard.concepts.values()}
    names = []
    for code in (code for drug in drugs for code in drug.get(sequence) or []):
        value = str(code.get("CodeValue"))
        names += [code.get("CodeMeaning"), meanings.get(snomed_mapping["SRT"].get(value, value))]
    return [str(name) for name in names if name]


def _clock(tags: Tags, name: str) -> float | None:
    text = str(tags.get(name) or "")
    return clock_s(text[len("YYYYMMDD") :] if name.endswith("DateTime") else text)


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError):
        return float(value)
    return None
