"""Reading and writing the delimited text tables that users supply and receive."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

MISSING = "n/a"


def read_tsv(path: Path) -> list[dict[str, str]]:
    """Rows of a table that `write_tsv` wrote."""
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write `columns` of each row, with `n/a` for a value that is absent, None or NaN."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.7g}" if math.isfinite(value) else MISSING
    return MISSING if value is None or value == "" else str(value)
