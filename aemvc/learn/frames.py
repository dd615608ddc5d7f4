"""Lining up DataFrames by their index and their column names. Arrays are taken as they stand."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from aemvc.classes import parse_label
from aemvc.ids import one_spelling
from aemvc.wording import some

ADVICE = "To pair them by position, give arrays."


def column_names(view: Any) -> list | None:
    return list(view.columns) if hasattr(view, "iloc") and hasattr(view, "columns") else None


def by_column_name(view: Any, fitted: Sequence | None) -> Any:
    """The columns in the order in which they were fitted."""
    names = column_names(view)
    if names is None or fitted is None or names == list(fitted):
        return view
    if differing := set(names) ^ set(fitted) or {n for n in names if names.count(n) > 1}:
        raise ValueError(f"These columns are not as they were in fit: {some(differing)}.")
    return view[list(fitted)]


def second_by_index(first: Any, second: Any) -> Any:
    """The second view in the order of the first. Whoever it does not list lacks that view."""
    if not _are_indexed(first, second) or first.index.equals(second.index):
        return second
    wanted, given = _ids(first, second, "the second view")
    if strays := set(given) - set(wanted):
        raise ValueError(
            f"The second view has people that the first lacks: {some(strays)}. "
            f"Give them a row of NaN in the first. {ADVICE}"
        )
    return second.set_axis(given).reindex(wanted)


def labels_by_index(first: Any, y: Any) -> Any:
    """The labels in the order of the first view. A Series that only counts its rows stays."""
    if not _are_indexed(first, y) or first.index.equals(y.index):
        return y
    wanted, given = _ids(first, y, "y")
    if given == list(map(str, range(len(wanted)))) and set(given) != set(wanted):
        return y
    if lacking := set(wanted) - set(given):
        raise ValueError(f"y has no label for {some(lacking)}. {ADVICE}")
    return y.set_axis(given).loc[wanted]


def refuse_two_spellings(classes: np.ndarray) -> None:
    """Answers come back under the caller's own names, so one class cannot have two."""
    first_of: dict[str, str] = {}
    for name in map(str, classes):
        if (label := parse_label(name)) and first_of.setdefault(label.group, name) != name:
            raise ValueError(
                f"{first_of[label.group]} and {name} in y are both {label.group}. Use one name."
            )


def _are_indexed(*tables: Any) -> bool:
    return all(hasattr(table, "iloc") for table in tables)


def _ids(first: Any, other: Any, name: str) -> list[list[str]]:
    ids = {"the first view": list(map(str, first.index)), name: list(map(str, other.index))}
    for source, own in ids.items():
        if len(set(own)) < len(own):
            raise ValueError(f"The index of {source} lists somebody twice. {ADVICE}")
    spelling = one_spelling(ids)
    return [[spelling.get(each, each) for each in own] for own in ids.values()]
