"""The diagnostic classes: their spellings, and which of two is the sicker."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

MCI_SUBTYPES = ("EMCI", "LMCI")
# From the healthiest to the sickest: each group, its class, and its other spellings.
_GROUPS = {
    "CN": ("CN", "NC NL HC CU Normal Control Controls Ctrl CTL CON Healthy HealthyControl"
           " NormalControl CognitivelyNormal CognitivelyUnimpaired"),
    "SMC": ("CN", ""),
    "sMCI": ("MCI", "MCIs MCInc ncMCI StableMCI"),
    "EMCI": ("MCI", "EarlyMCI"),
    "MCI": ("MCI", "MildCognitiveImpairment"),
    "LMCI": ("MCI", "LateMCI"),
    "pMCI": ("MCI", "MCIp MCIc cMCI ProgressiveMCI"),
    "AD": ("AD", "Dementia Alzheimer Alzheimers AlzheimerDisease AlzheimersDisease ADDementia"),
}  # fmt: skip
_GROUP_OF = {
    spelling.casefold(): group
    for group, (_, spellings) in _GROUPS.items()
    for spelling in (group, *spellings.split())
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
    latest = re.split(r"\s+to\s+", _key(cell))[-1]
    group = _GROUP_OF.get(re.sub(r"[\s_'\N{RIGHT SINGLE QUOTATION MARK}]|(?<=.)-(?=.)", "", latest))
    return Label(_GROUPS[group][0], group) if group else None


def class_names(cells: Iterable[str]) -> dict[str, str]:
    """The class that each of a table's labels stands for.

    Labels mean what they mean in a sample sheet, unless all that are known are of one class. Then
    its groups are what is compared, as in pMCI against sMCI, or it keeps the user's own name, as
    in Control against Impaired. A class that aemvc does not know takes its commonest spelling.
    """
    counts = Counter(cells)
    labels = {cell: label for cell in counts if (label := parse_label(cell))}
    keys = {cell: labels[cell].group if cell in labels else _key(cell) for cell in counts}
    by_count = sorted(counts, key=lambda cell: (counts[cell], cell))
    commonest = {keys[cell]: cell for cell in by_count}
    names = {cell: commonest[key] for cell, key in keys.items()}
    if len({label.diagnosis for label in labels.values()}) > 1:
        return names | {cell: label.diagnosis for cell, label in labels.items()}
    keeps_name = _key(commonest.get("CN", "cn")) not in ("cn", "nc")
    groups = {cell: label.group for cell, label in labels.items()}
    return names | {
        cell: group for cell, group in groups.items() if group != "CN" or not keeps_name
    }


def find_class(name: str, classes: Sequence[str]) -> str | None:
    """The one of `classes` that `name` spells, or else the one that it belongs to."""
    label = parse_label(name)
    wanted = [_key(name), *([label.group, label.diagnosis] if label else [])]
    known = {found.group: each for each in classes if (found := parse_label(each))}
    known |= {_key(each): each for each in classes}
    return next((known[key] for key in wanted if key in known), None)


def sicker_first(first: str, second: str) -> list[str]:
    """Anything is sicker than a control. Where the names do not tell, it is the later by name."""
    labels = {name: label for name in (first, second) if (label := parse_label(name))}
    if len(labels) == 2:
        return sorted(labels, key=lambda name: -list(_GROUPS).index(labels[name].group))
    healthy = {name for name, label in labels.items() if label.diagnosis == "CN"}
    return sorted((first, second), key=lambda name: (name not in healthy, name.casefold()))[::-1]


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip().removesuffix(".")
