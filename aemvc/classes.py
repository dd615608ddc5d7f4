"""The diagnostic classes, and their spellings."""

import re
from typing import NamedTuple

MCI_SUBTYPES = ("EMCI", "LMCI")
_CLASS_OF = {
    **dict.fromkeys(("CN", "NC", "NL", "HC", "NORMAL", "CONTROL", "SMC"), "CN"),
    **dict.fromkeys(("MCI", *MCI_SUBTYPES), "MCI"),
    **dict.fromkeys(("AD", "DEMENTIA"), "AD"),
}


class Label(NamedTuple):
    """A class, and the finer group it was given as, such as LMCI or SMC."""

    diagnosis: str
    group: str

    @property
    def mci_subtype(self) -> str | None:
        return self.group if self.group in MCI_SUBTYPES else None


def parse_label(cell: str) -> Label | None:
    """`MCI to Dementia` is the diagnosis it changed to."""
    group = re.split(r"\s+TO\s+", cell.upper())[-1]
    return Label(_CLASS_OF[group], group) if group in _CLASS_OF else None
