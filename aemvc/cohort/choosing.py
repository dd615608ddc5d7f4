"""One T1 and at most one FDG-PET per person, by the same rules for ADNI and BIDS."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from operator import attrgetter
from typing import Literal

from aemvc.cohort.files import ScanSource, Skipped
from aemvc.cohort.people import Person
from aemvc.cohort.resolution import CHOICES, LEVELS, choose_level
from aemvc.cohort.selection import Selection
from aemvc.wording import some

UNDATED = "cannot be paired with the T1, as a date is unknown"
LOWEST_USUAL_TESLA = 1.0  # Portable scanners lie far below.


@dataclass(frozen=True)
class Candidate:
    """A T1 or an FDG-PET that could be chosen. Of one visit's scans, the lowest `rank` is best.

    `tie_break` decides among those of one rank, and the choice is announced. It is not where the
    loser has all the `traits` of the winner, which makes it a variant or a later run.
    """

    subject: str
    kind: Literal["T1", "FDG"]
    source: ScanSource
    rank: tuple
    tie_break: tuple
    traits: frozenset
    description: str
    day: date | None
    visit: int | None = None  # The order in time of the person's T1 visits, where it is known.
    session: str | None = None
    session_day: date | None = None
    level: str = "raw"
    field_strength: float | None = None
    phase: str | None = None
    drawbacks: tuple[str, ...] = ()


def choose(
    candidates: Iterable[Candidate],
    other_pets: dict[str, str],
    selection: Selection,
    skipped: list[Skipped],
    notes: list[str],
) -> list[tuple[Person, Candidate]]:
    """Each person, not yet labelled, with their T1. `other_pets` says why a PET is no candidate."""
    scans: dict[str, dict[str, list[Candidate]]] = defaultdict(lambda: {"T1": [], "FDG": []})
    for candidate in candidates:
        scans[candidate.subject][candidate.kind].append(candidate)
    t1s = {}
    ties: list[Candidate] = []
    for subject, own in sorted(scans.items()):
        if t1 := _best_t1(own["T1"], selection, skipped, ties):
            t1s[subject] = t1
        else:
            skipped += [_skip(pet, "this person has no usable T1") for pet in own["FDG"]]
    if lacking := [subject for subject, own in sorted(scans.items()) if not own["T1"]]:
        notes.append(f"Left out for having a PET and no T1: {some(lacking)}.")

    pets = {subject: scans[subject]["FDG"] for subject in t1s}
    near = {s: [p for p in pets[s] if not _apart(t1s[s], p, selection)] for s in t1s}
    levels = [{pet.level for pet in own} for own in near.values()]
    level = choose_level(selection.pet_level, levels, one_unit=selection.pet_reference == "none")
    chosen = []
    for subject, t1 in t1s.items():
        pet = _best(near[subject], partial(_pet_order, t1, level), ties) if near[subject] else None
        reasons = {
            other: _apart(t1, other, selection) or _why_second(t1, other, pet, level)
            for other in sorted(pets[subject], key=lambda other: _distance(t1, other))
            if other is not pet
        }
        skipped += [_skip(other, f"this FDG-PET {reason}") for other, reason in reasons.items()]
        absent = next((f"the nearest FDG-PET {reason}" for reason in reasons.values()), None)
        absent = absent or other_pets.get(subject, "no PET was found")
        chosen.append((_person(t1, pet, level, absent), t1))
    notes += _t1_notes(t1s.values()) + _pet_notes([person for person, _ in chosen], level)
    if ties:
        notes.append(
            "A tie between scans that are equally suitable was settled by name or id, for "
            f"{some(f'{scan.subject} ({_name(scan)})' for scan in ties)}. The others are in "
            "skipped.tsv. To take one of those, edit a copy of cohort.tsv."
        )
    return chosen


def _best(
    scans: list[Candidate], merit: Callable[[Candidate], tuple], ties: list[Candidate]
) -> Candidate:
    best = min(scans, key=lambda scan: (merit(scan), scan.tie_break))
    if any(merit(scan) == merit(best) and not best.traits <= scan.traits for scan in scans):
        ties.append(best)
    return best


def _best_t1(
    t1s: list[Candidate], selection: Selection, skipped: list[Skipped], ties: list[Candidate]
) -> Candidate | None:
    wanted = []
    for t1 in t1s:
        if reason := selection.against_scan(t1.field_strength, t1.phase):
            skipped.append(_skip(t1, reason))
        else:
            wanted.append(t1)
    if not wanted:
        return None
    visits = [t1.visit for t1 in wanted if t1.visit is not None]
    visit = (max if selection.visit == "latest" else min)(visits, default=None)
    rivals = [t1 for t1 in wanted if t1.visit == visit]
    # ADNI1 scanned everyone at 1.5 T and some at 3 T as well, so the lower field is the common one.
    known = {t1.field_strength for t1 in rivals if t1.field_strength}
    fields = sorted(known, key=lambda tesla: (tesla < LOWEST_USUAL_TESLA, tesla))
    if len(fields) > 1:
        rivals = [t1 for t1 in rivals if t1.field_strength == fields[0]]
    best = _best(rivals, attrgetter("rank"), ties)
    for t1 in wanted:
        if t1.visit != visit:
            cause = (
                "its date is unknown" if t1.visit is None else f"not the {selection.visit} visit"
            )
        else:
            cause = _second_choice(t1, best) if t1 in rivals else f"not at {fields[0]:g} T"
        if t1 is not best:
            skipped.append(_skip(t1, f"{cause}; the T1 chosen is {_name(best)}"))
    return best


def _second_choice(scan: Candidate, best: Candidate) -> str:
    worse = [drawback for drawback in scan.drawbacks if drawback not in best.drawbacks]
    return "a second choice at this visit" + "".join(f", being {text}" for text in worse[:1])


def _gap_days(t1: Candidate, pet: Candidate) -> int | None:
    return (pet.day - t1.day).days if pet.day and t1.day else None


def _distance(t1: Candidate, pet: Candidate) -> float:
    if (gap := _gap_days(t1, pet)) is not None:
        return abs(gap)
    if t1.session is not None and t1.session == pet.session:
        return 0
    t1_day, pet_day = t1.day or t1.session_day, pet.day or pet.session_day
    return abs((pet_day - t1_day).days) if t1_day and pet_day else float("inf")


def _apart(t1: Candidate, pet: Candidate, selection: Selection) -> str | None:
    """Why a PET cannot go with a T1, if it cannot."""
    days = _distance(t1, pet)
    if days == float("inf"):
        return UNDATED
    if days > selection.pet_window_days:
        return f"is {days} days from the T1, and pet_window_days is {selection.pet_window_days}"
    return None


def _pet_order(t1: Candidate, level: str, pet: Candidate) -> tuple:
    return pet.level not in CHOICES[level], _distance(t1, pet), LEVELS.index(pet.level), pet.rank


def _why_second(t1: Candidate, other: Candidate, pet: Candidate | None, level: str) -> str:
    assert pet is not None
    if other.level not in CHOICES[level]:
        cause = f"is at level {other.level}, and the cohort at {level}"
    elif _distance(t1, other) > _distance(t1, pet):
        cause = "is further from the T1"
    else:
        cause = f"is {_second_choice(other, pet)}"
    return f"{cause}; the one chosen is {_name(pet)}"


def _person(t1: Candidate, pet: Candidate | None, level: str, absent_reason: str) -> Person:
    person = Person(
        subject=t1.subject,
        t1=t1.source,
        field_strength=t1.field_strength,
        phase=t1.phase,
        t1_date=t1.day.isoformat() if t1.day else None,
        t1_description=t1.description or None,
    )
    if pet is None:
        return replace(person, pet_absent_reason=absent_reason)
    if pet.level not in CHOICES[level]:
        reason = f"the PET is at level {pet.level}, and the cohort at {level}"
        person = replace(person, exclude="pet", exclude_reason=reason)
    return replace(
        person,
        pet=pet.source,
        pet_date=pet.day.isoformat() if pet.day else None,
        pet_level=pet.level,
        gap_days=_gap_days(t1, pet),
        pet_smoothing_mm=CHOICES[level].get(pet.level, 0.0),
    )


def _t1_notes(t1s: Iterable[Candidate]) -> list[str]:
    subjects = defaultdict(list)
    for t1 in t1s:
        for drawback in t1.drawbacks:
            subjects[drawback].append(t1.subject)
    return [f"By its name, the best T1 is {text}: {some(own)}." for text, own in subjects.items()]


def _pet_notes(people: list[Person], level: str) -> list[str]:
    notes = [f"PET level: {level}."] if any(person.pet for person in people) else []
    if smoothed := sum(person.pet_smoothing_mm > 0 for person in people):
        notes.append(f"PETs that will be smoothed from 6 mm to 8 mm: {smoothed}.")
    if other := [person.subject for person in people if person.pet_excluded]:
        notes.append(f"PET excluded for being at another level (see pet_level): {some(other)}.")
    if undated := [p.subject for p in people if UNDATED in (p.pet_absent_reason or "")]:
        notes.append(
            f"A PET was found and not paired, as a scan's date is unknown: {some(undated)}. "
            "Add a table with the dates, or enter the PET in cohort.tsv."
        )
    return notes


def _name(scan: Candidate) -> str:
    return scan.source.image_id or scan.source.path.name


def _skip(scan: Candidate, reason: str) -> Skipped:
    return Skipped(scan.source.shown(), reason)
