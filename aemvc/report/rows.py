"""Picking from the rows of a table that aemvc wrote."""

from collections.abc import Sequence

import numpy as np

from aemvc.tables import number

Rows = Sequence[dict[str, str]]


def column(rows: Rows, name: str) -> np.ndarray:
    return np.array([number(row[name]) for row in rows])


def levels(rows: Rows, name: str) -> list[str]:
    return list(dict.fromkeys(row[name] for row in rows))


def where(rows: Rows, **wanted: str) -> Rows:
    return [row for row in rows if wanted.items() <= row.items()]
