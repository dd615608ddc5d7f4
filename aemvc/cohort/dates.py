"""Dates in tables, where the order of day and month comes from the column and is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property

from aemvc import values
from aemvc.tables import Row, Table

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T _].*)?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?:[T ].*)?")
_NAMED_MONTH = ("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


class DateColumn:
    """`adni_style` marks a table that ADNI writes as month/day/year, the month unpadded."""

    def __init__(self, table: Table, column: int | None, *, adni_style: bool = False) -> None:
        self.table, self.column, self.adni_style = table, column, adni_style

    def read(self, row: Row) -> date | None:
        text = values.text(self.table, row, self.column)
        if self.column is None or text is None or text.startswith("0000"):
            return None
        readings = _readings(text)
        if not readings:
            raise self.table.error(row, self.column, "is not a date. Write it as 2006-05-31")
        if len(set(readings)) == 1:
            return readings[0]
        if self._month_first is None:
            problem = "could be day/month or month/day. Write the dates as 2006-05-31"
            raise self.table.error(row, self.column, problem)
        return readings[0 if self._month_first else 1]

    @cached_property
    def _month_first(self) -> bool | None:
        cells = {values.text(self.table, row, self.column) or "" for row in self.table.rows}
        matches = [match for cell in cells if (match := _YEAR_LAST.fullmatch(cell))]
        day_first = any(int(match[1]) > 12 for match in matches)
        month_first = any(int(match[3]) > 12 for match in matches)
        if day_first or month_first:
            return None if day_first == month_first else month_first
        as_adni_wrote = all(m[2] == "/" and m[1][0] != "0" and len(m[4]) == 4 for m in matches)
        return True if self.adni_style and as_adni_wrote else None


def _readings(text: str) -> list[date]:
    """The dates that `text` could be, month first and then day first."""
    if re.fullmatch(r"[3-6]\d{4}", text):
        return [_SPREADSHEET_DAY_ZERO + timedelta(int(text))]
    if match := _YEAR_FIRST.fullmatch(text):
        with suppress(ValueError):
            return [date(*(int(part) for part in match.groups() if part))]
    if match := _YEAR_LAST.fullmatch(text):
        words, year = [match[1], match[3], match[4]], "%Y" if len(match[4]) == 4 else "%y"
        forms: tuple[str, ...] = (f"%m %d {year}", f"%d %m {year}")
    else:
        words, forms = re.findall(r"\d+|[A-Za-z]+", text), _NAMED_MONTH
    readings = []
    for form in forms:
        with suppress(ValueError):
            readings.append(datetime.strptime(" ".join(words), form).date())
    return readings
