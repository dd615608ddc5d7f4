"""The participants whom ADNI removed from its data."""

import re
from dataclasses import replace

from aemvc.cohort.people import Person

# 381_S_10001, or sub-ADNI381S10001 as Clinica spells it.
_IDS = re.compile(r"(?<!\d)381[_-]?S[_-]?10\d{3}(?!\d)", re.IGNORECASE)
WITHDRAWN = "ADNI withdrew the participants 381_S_10###, and advises against using their data"


def excluded_if_withdrawn(person: Person) -> Person:
    if not _IDS.search(person.subject):
        return person
    return replace(person, exclude="all", exclude_reason=WITHDRAWN)
