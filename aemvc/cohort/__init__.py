"""From a sample sheet, an ADNI download or a BIDS folder to one row per person.

This runs whenever the Snakefile is parsed, so it imports nothing heavy and writes nothing.
"""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from aemvc.cohort import selection as select
from aemvc.cohort.adni import read_adni
from aemvc.cohort.bids import is_bids, read_bids
from aemvc.cohort.doubts import Doubts, listed
from aemvc.cohort.files import ScanSource, Skipped, absolute
from aemvc.cohort.people import Person
from aemvc.cohort.plan import Plan
from aemvc.cohort.resolution import check_one_unit
from aemvc.cohort.sheet import read_sheet
from aemvc.errors import InputError

__all__ = ["Person", "Plan", "ScanSource", "Skipped", "plan_cohort"]


def plan_cohort(
    input: Path,
    *,
    tables: Sequence[str | Path] = (),
    exclusions: str | Path | None = None,
    field_strength: Sequence[float] = (),
    phase: Sequence[str] = (),
    mci_subtype: Sequence[str] = (),
    exclude_sites: Sequence[str | int] = (),
    visit: str = "earliest",
    prefer_scaled_2: bool = False,
    pet_window_days: int = 90,
    pet_level: str = "auto",
    pet_reference: str = "pons",
) -> Plan:
    """Choose each person's scans and label. The keywords are those of config.yaml."""
    source = absolute(Path(input))
    selection = select.Selection(
        field_strength,
        phase,
        mci_subtype,
        visit,
        prefer_scaled_2,
        pet_window_days,
        pet_level,
        pet_reference,
    )
    skipped: list[Skipped] = []
    notes: list[str] = []
    doubts = Doubts()
    if not os.path.lexists(source):
        raise InputError(f"The input {source} does not exist.")
    if source.is_dir() and not is_bids(source):
        named = [absolute(Path(table)) for table in tables]
        people = read_adni(source, named, selection, skipped, notes, doubts)
    else:
        if tables:
            notes.append("The setting tables is for an ADNI download, and was not used.")
        if source.is_dir():
            people = read_bids(source, selection, skipped, notes, doubts)
        else:
            people = read_sheet(source, notes, doubts)

    people = select.keep_wanted(people, selection, skipped)
    if not people:
        reasons = Counter(entry.reason for entry in skipped).most_common(5)
        raise InputError(
            f"No T1 in {source} can be used. The commonest reasons:"
            + "".join(f"\n  {count} x {reason}" for reason, count in reasons)
            + "".join(f"\n{note}" for note in doubts.notes())
        )
    people = select.exclude_sites(people, exclude_sites, notes)
    if exclusions:
        people = select.exclude_listed(people, absolute(Path(exclusions)), notes)
    if problems := doubts.blocking(people):
        raise InputError("\n".join([listed(problems), *doubts.notes(without=set(problems))]))
    if pet_reference == "none":
        check_one_unit(people)
    return Plan(people, sorted(skipped, key=lambda entry: str(entry.path)), notes + doubts.notes())
