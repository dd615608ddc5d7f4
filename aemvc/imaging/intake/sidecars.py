"""Frame times and the tracer, from the BIDS sidecar of a PET."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aemvc.imaging.intake.faults import Fault, blaming, check_tracer
from aemvc.imaging.intake.stored import StoredImage
from aemvc.imaging.intake.timing import Timing


def sidecar_timing(images: Sequence[StoredImage], sidecars: Sequence[Path]) -> Timing | None:
    """The timing of all frames of `images`, or None unless the sidecars give it for each.

    One image takes every sidecar, later ones overriding earlier ones as BIDS inheritance has it.
    Of several images, each takes the sidecar that shares its name.
    """
    timings = []
    for image in images:
        own = [p for p in sidecars if len(images) == 1 or image.path.name.startswith(f"{p.stem}.")]
        fields = {key: value for path in own for key, value in _read(path).items()}
        with blaming(own[-1] if own else image.path):
            check_tracer(str(fields.get("TracerName") or fields.get("Radiopharmaceutical", "")))
            timings.append(_timing(fields, image.n_frames))
    return joined(timings)


def joined(timings: Sequence[Timing | None]) -> Timing | None:
    """The timing of files laid end to end, if each has one and all share a clock."""
    known = [timing for timing in timings if timing is not None]
    start_s = [start for timing in known for start in timing.start_s]
    if len(known) < len(timings) or len(set(start_s)) < len(start_s):
        return None
    duration_s = [duration for timing in known for duration in timing.duration_s]
    return Timing(start_s, duration_s, known[0].injection_s)


def _read(path: Path) -> dict[str, Any]:
    with blaming(path):
        try:
            fields = json.loads(path.read_bytes())
        except ValueError as error:
            raise Fault(f"is not valid JSON ({error})") from None
        if not isinstance(fields, dict):
            raise Fault("is not a BIDS sidecar")
        return fields


def _timing(fields: dict[str, Any], n_frames: int) -> Timing | None:
    start_s, duration_s = _seconds(fields, "FrameTimesStart"), _seconds(fields, "FrameDuration")
    if not start_s or not duration_s:
        return None
    if len(duration_s) == 1:
        duration_s *= len(start_s)
    if n_frames == 1 and len(start_s) == len(duration_s):
        # An averaged image often keeps the sidecar of the frames it was made from.
        start_s, duration_s = [min(start_s)], [sum(duration_s)]
    if not len(start_s) == len(duration_s) == n_frames:
        raise Fault(
            f"gives {len(start_s)} frame starts and {len(duration_s)} durations "
            f"for an image of {n_frames} frames"
        )
    injection_s = _seconds(fields, "InjectionStart")
    return Timing(start_s, duration_s, injection_s[0] if injection_s else None)


def _seconds(fields: dict[str, Any], key: str) -> list[float]:
    value = fields.get(key)
    if value in (None, "n/a", ""):
        return []
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, int | float) and math.isfinite(item) for item in values):
        raise Fault(f"has a {key} that is not a number of seconds")
    return [float(item) for item in values]
