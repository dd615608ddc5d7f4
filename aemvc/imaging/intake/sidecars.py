"""Frame times, tracer and corrections, from the JSON sidecars of a PET."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from aemvc.imaging.intake.faults import Fault, blaming
from aemvc.imaging.intake.labels import Label, is_corrected
from aemvc.imaging.intake.stored import StoredImage
from aemvc.imaging.intake.timing import (
    Timing,
    clock_s,
    joined,
    scanner_timing,
    seconds_between,
    starts_from_references,
)


def sidecar_timing(images: Sequence[StoredImage], sidecars: Sequence[Path]) -> Timing | None:
    """The timing of all frames of `images`, or None unless the sidecars give it for each.

    One image takes every sidecar, later ones overriding earlier ones as BIDS inheritance has it.
    Of several images, each takes the sidecar that shares its name.
    """
    timings = []
    for image in images:
        own = [p for p in sidecars if len(images) == 1 or image.path.name.startswith(f"{p.stem}.")]
        fields = _merged(own)
        with blaming(own[-1] if own else image.path):
            _label(fields).check()
            timings.append(_timing(fields, image.n_frames))
    return joined(timings)


def with_sidecars(
    labels: Sequence[Label], timing: Timing | None, n_frames: int, sidecars: Sequence[Path]
) -> Timing | None:
    """Check what DICOM or ECAT headers say, and give their timing as any sidecars amend it."""
    fields = _merged(sidecars, may_be_strays=True)
    for label in labels:
        label.check(is_vouched_for=_label(fields).says_fdg)
    if not sidecars:
        return timing
    with blaming(sidecars[-1]):
        _label(fields).check(is_vouched_for=any(label.says_fdg for label in labels))
        stated = _timing(fields, n_frames)
        if stated is None and timing and (injection_s := _seconds(fields, "InjectionStart")):
            zero_s = min(timing.start_s) - (_seconds(fields, "ScanStart") or [0])[0]
            stated = replace(timing, injection_s=zero_s + injection_s[0])
    # A converter's sidecar that was left in the folder may know less than the headers.
    known = [each for each in (stated, timing) if each]
    return max(known, key=lambda t: (t.has_injection, t.injection_s is not None), default=None)


def _merged(paths: Sequence[Path], *, may_be_strays: bool = False) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in paths:
        with blaming(path):
            try:
                fields = json.loads(path.read_bytes())
            except ValueError as error:
                raise Fault(f"is not valid JSON ({error})") from None
            if isinstance(fields, dict):
                merged |= fields
            elif not may_be_strays:
                raise Fault("is not a BIDS sidecar")
    return merged


def _label(fields: dict[str, Any]) -> Label:
    half_life_s = fields.get("RadionuclideHalfLife")
    return Label(
        tracers=[str(fields.get(key) or "") for key in ("TracerName", "Radiopharmaceutical")],
        nuclides=[str(fields.get("TracerRadionuclide"))],
        half_life_s=half_life_s if isinstance(half_life_s, int | float) else None,
        description=str(fields.get("SeriesDescription") or ""),
        is_corrected=is_corrected(fields),
    )


def _timing(fields: dict[str, Any], n_frames: int) -> Timing | None:
    start_s, duration_s = _seconds(fields, "FrameTimesStart"), _seconds(fields, "FrameDuration")
    if len(duration_s) == 1:
        duration_s *= len(start_s) or n_frames
    injection_s = next(iter(_seconds(fields, "InjectionStart")), None)
    if len(set(start_s)) < len(start_s) or not start_s:
        start_s = _implied_starts(fields, duration_s, n_frames)
    if not start_s:
        return None
    if not duration_s:
        return scanner_timing(start_s, [0], injection_s) if len(start_s) == n_frames else None
    if len(start_s) != len(duration_s) or n_frames not in (1, len(start_s)):
        raise Fault(
            f"gives {len(start_s)} frame starts and {len(duration_s)} durations "
            f"for an image of {n_frames} frames"
        )
    timing = Timing(start_s, duration_s, injection_s)
    if not timing.has_injection:
        by_clock = scanner_timing(start_s, duration_s, _injection_by_clock_s(fields))
        timing = by_clock if by_clock and by_clock.has_injection else timing
    # An averaged image often keeps the sidecar of the frames it was made from.
    return timing.summed() if n_frames == 1 else timing


def _implied_starts(fields: dict[str, Any], duration_s: list[float], n_frames: int) -> list[float]:
    """Where FrameTimesStart is missing, or gives every frame the same."""
    reference_s = _seconds(fields, "FrameReferenceTime")
    if n_frames == 1 or len(duration_s) != n_frames:
        return []
    if len(set(reference_s)) == len(reference_s) == n_frames:
        return starts_from_references(reference_s, duration_s)
    first_s = _seconds(fields, "FrameTimesStart") or _seconds(fields, "ScanStart") or [0]
    return list(accumulate(duration_s[:-1], initial=first_s[0]))


def _injection_by_clock_s(fields: dict[str, Any]) -> float | None:
    """Some converters copy DICOM's time of day, and leave InjectionStart out or at 0."""
    zero = clock_s(str(fields.get("TimeZero") or fields.get("SeriesTime")))
    injection = clock_s(str(fields.get("RadiopharmaceuticalStartTime")))
    return None if zero is None or injection is None else seconds_between(zero, injection)


def _seconds(fields: dict[str, Any], key: str) -> list[float]:
    value = fields.get(key)
    if value in (None, "n/a", ""):
        return []
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, int | float) and math.isfinite(item) for item in values):
        raise Fault(f"has a {key} that is not a number of seconds")
    return [float(item) for item in values]
