"""participants.tsv, sessions.tsv and scans.tsv: labels, ages and dates of a BIDS dataset."""

import re
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from aemvc import values
from aemvc.cohort.dates import DateColumn
from aemvc.cohort.people import Person
from aemvc.errors import InputError
from aemvc.tables import Row, Table, read_table

_DIAGNOSIS = ("diagnosis", "dx")
_BASELINE = re.compile(r"ses-(m?0+|bl|sc|baseline|screening)", re.IGNORECASE)
_LATER_MONTH = re.compile(r"ses-M0*[1-9]\d*")


@dataclass(frozen=True)
class Entry:
    """One row of a BIDS table. The row that is not there answers None to everything."""

    table: Table
    row: Row

    def cell(self, *names: str) -> tuple[Table, Row, int | None]:
        return self.table, self.row, self.table.find(*names)

    def text(self, *names: str) -> str | None:
        return values.text(*self.cell(*names))

    def day(self) -> date | None:
        column = self.table.find("acq_time", "examination_date", "date")
        return DateColumn(self.table, column).read(self.row)


NO_ENTRY = Entry(Table(Path(), [], []), Row(0, []))


def read_entries(path: Path, key: str, prefix: str = "") -> dict[str, Entry]:
    """The rows of a table by their `key`, with `prefix` put before those that lack it."""
    table = read_table(path, header_has=(key,))
    if (column := table.find(key)) is None:
        raise InputError(f"{path} has no column named {key}.")
    entries: dict[str, Entry] = {}
    for row in table.rows:
        name = prefix + row.cells[column].removeprefix(prefix)
        first = entries.setdefault(name, Entry(table, row)).row
        if first.cells != row.cells:
            raise InputError(f"{path}, lines {first.line} and {row.line}: {name} is listed twice.")
    return entries


def is_baseline_name(session: str) -> bool:
    return bool(_BASELINE.fullmatch(session))


def with_bids_facts(
    person: Person, participant: Entry, session: Entry, session_name: str, *, is_first: bool
) -> Person:
    """Add what the person's row and the row of the T1's session say."""
    at_baseline = is_first and not _LATER_MONTH.fullmatch(session_name)
    screening = values.label(*participant.cell("diagnosis_sc", "diagnosis_bl"))
    sources = {
        f"sessions.tsv {session_name}": values.label(*session.cell(*_DIAGNOSIS)),
        "participants.tsv": values.label(*participant.cell(*_DIAGNOSIS)),
        "participants.tsv diagnosis_sc": screening if at_baseline else None,
        # `group` can hold anything, so a value that is no diagnosis is not an error.
        "participants.tsv group": values.parse_label(participant.text("group") or ""),
    }
    source, label = next(((name, label) for name, label in sources.items() if label), (None, None))
    if label and screening and screening.diagnosis == label.diagnosis:
        label = screening
    age = values.age(*session.cell("age")) or values.age(*participant.cell("age"))
    return replace(
        person,
        diagnosis=label.diagnosis if label else None,
        mci_subtype=label.mci_subtype if label else None,
        label_source=f"{source}: {label.group}" if label else None,
        age=age or (values.age(*participant.cell("age_bl")) if at_baseline else None),
        sex=values.sex(participant.text("sex", "gender")),
        site=participant.text("site"),
    )
