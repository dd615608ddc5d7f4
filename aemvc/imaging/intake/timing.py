"""Which frames of a PET to average: those from 30 to 60 minutes after the injection."""

from dataclasses import dataclass

import numpy as np

from aemvc.imaging.intake.faults import Fault

WINDOW_MIN = (30, 60)
# A scan may start or end this far outside the window and still be taken whole.
SLACK_MIN = 5
SHORTEST_PART_MIN = 15
MAX_UNTIMED_FRAMES = 6


@dataclass(frozen=True)
class Timing:
    """Frame starts and the injection on one clock, in seconds. The injection may be unknown."""

    start_s: list[float]
    duration_s: list[float]
    injection_s: float | None


def scanner_timing(
    start_s: list[float], duration_s: list[float], injection_s: float | None
) -> Timing | None:
    """Timing from a scanner's header, less the values that only stand in for an unfilled field."""
    if min(duration_s) <= 0 or len(set(start_s)) < len(start_s):
        return None
    delay_s = 0.0 if injection_s is None else min(start_s) - injection_s
    # Scanners copy the scan's start, or midnight, when nobody types the time of injection.
    entered = abs(delay_s) >= 1 and -600 < delay_s < 4 * 3600
    return Timing(start_s, duration_s, injection_s if entered else None)


def frames_to_average(n_frames: int, timing: Timing | None, notes: list[str]) -> list[int]:
    """Frame numbers, from 0. A scan that began late enough is kept whole."""
    if timing is None:
        if n_frames > MAX_UNTIMED_FRAMES:
            raise Fault(
                f"has {n_frames} frames and no frame times, so those from 30 to 60 minutes cannot "
                "be found. Add a BIDS sidecar with FrameTimesStart and FrameDuration"
            )
        if n_frames > 1:
            notes.append(f"The frame times are unknown; all {n_frames} frames were kept.")
        return list(range(n_frames))

    start, duration = np.array([timing.start_s, timing.duration_s]) / 60
    span = (start + duration).max() - start.min()
    is_short = span <= WINDOW_MIN[1] - WINDOW_MIN[0] + SLACK_MIN
    # Only a scan of the tracer's arrival starts with brief frames and ends with long ones.
    follows_bolus = duration[start.argmin()] <= min(1, duration[start.argmax()] / 4)
    if timing.injection_s is not None:
        start -= timing.injection_s / 60
    elif follows_bolus:
        notes.append("The scan starts with brief frames, so its start was taken as the injection.")
        start -= start.min()
    elif is_short or n_frames == 1:
        return list(range(n_frames))
    else:
        raise Fault(
            f"lasts {span:.0f} minutes and does not record the time of injection, so the frames "
            "from 30 to 60 minutes cannot be found"
        )
    return _in_window(start, duration, is_short, notes)


def _in_window(
    start: np.ndarray, duration: np.ndarray, is_short: bool, notes: list[str]
) -> list[int]:
    low, high = WINDOW_MIN
    first, last = start.min(), (start + duration).max()
    covers = f"runs from {first:.0f} to {last:.0f} minutes after the injection"
    middle = start + duration / 2
    inside = (low <= middle) & (middle <= high) & (start >= low - SLACK_MIN)
    enough = duration[inside].sum() >= SHORTEST_PART_MIN
    if first >= low - SLACK_MIN and (is_short or not enough):
        if last > high + SLACK_MIN:
            notes.append(f"The scan {covers}, not from {low} to {high}.")
        return list(range(len(start)))
    if not enough:
        raise Fault(
            f"{covers}, with under {SHORTEST_PART_MIN} minutes of frames from {low} to {high}"
        )
    notes.append(
        f"The scan {covers}; {(~inside).sum()} of its {len(start)} frames lie outside "
        f"{low} to {high} and were dropped."
    )
    return np.flatnonzero(inside).tolist()
