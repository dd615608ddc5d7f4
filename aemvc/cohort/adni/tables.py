"""ADNI's tables, recognised by their columns, and read for the people who are on disk."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from aemvc import values
from aemvc.cohort.adni.clinical import History, Visit
from aemvc.cohort.adni.images import Image
from aemvc.cohort.dates import DateColumn
from aemvc.errors import InputError
from aemvc.tables import Row, Table, column_key, read_table

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
KNOWN_TABLES = "a collection CSV, ADNIMERGE, DXSUM or a QC table"

_SUBJECT = ("PTID", "Subject", "Subject ID")
_IMAGE = ("Image Data ID", "Image ID")
_GROUP = ("Group", "Research Group")
_QC = {"PASS": 0, "SCANQLTY": 0, "series_quality": 4}  # The value that means a failure.
_DIAGNOSIS_CODES = {
    "DIAGNOSIS": "CN MCI AD",
    "DXCURREN": "CN MCI AD",
    "DXCHANGE": "CN MCI AD MCI AD AD CN MCI CN",
}
_NO_DIAGNOSIS_CODE = 10
_MEASURES = {
    "adnimerge_hippocampus_mm3": ("Hippocampus", values.whole_number),
    "adnimerge_icv_mm3": ("ICV", values.whole_number),
    "adnimerge_fdg": ("FDG", values.number),
}
_TELLING_COLUMNS = (*_IMAGE, *_GROUP, *_QC, *_DIAGNOSIS_CODES, "DX", "DX_bl")


def may_be_known(path: Path) -> bool:
    """A glance at the top of a file, which spares reading ADNI's hundreds of other tables."""
    try:
        with path.open("rb") as file:
            top = file.read(4096).replace(b"\0", b"").decode("ascii", "ignore")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    cells = {column_key(cell) for cell in re.split(r"[,;|\t\r\n]", top)}
    has_subject = cells.intersection(map(column_key, (*_SUBJECT, "RID", *_IMAGE)))
    return bool(has_subject and cells.intersection(map(column_key, _TELLING_COLUMNS)))


class Records:
    """Reads tables into `histories`, and into the images themselves."""

    def __init__(self, images: list[Image]) -> None:
        self.histories: dict[str, History] = {image.subject: History() for image in images}
        self._images = {image.image_id: image for image in images if image.image_id}
        self._by_roster_id: dict[float, list[str]] = defaultdict(list)
        for subject in self.histories:
            self._by_roster_id[int(subject.rpartition("_")[2])].append(subject)

    def read(self, path: Path) -> tuple[Table, int] | None:
        """The table and how many of its rows concern this download; None for an unknown table."""
        table = read_table(path, header_has=(*_SUBJECT, "RID", *_IMAGE, "LONIUID"))
        read = self._reader(table)
        return read and (table, read(table))

    def _reader(self, table: Table) -> Callable[[Table], int] | None:
        def has(*names: str) -> bool:
            return table.find(*names) is not None

        if has(*_QC) and has("LONIUID", "loni_image"):
            return self._read_qc
        if has("PTID", "RID") and has("DX", "DX_bl"):
            return self._read_adnimerge
        if has("PTID", "RID") and has(*_DIAGNOSIS_CODES) and has("EXAMDATE", "VISCODE", "VISCODE2"):
            return self._read_dxsum
        if has(*_IMAGE) or (has(*_SUBJECT) and has(*_GROUP)):
            return self._read_collection
        return None

    def _read_collection(self, table: Table) -> int:
        find, n_matched = table.find, 0
        subject, image_id, group = find(*_SUBJECT), find(*_IMAGE), find(*_GROUP)
        dates = DateColumn(table, find("Acq Date", "Study Date", "image_date"), adni_style=True)
        described = {
            "description": find("Description", "image_description"),
            "modality": find("Modality"),
            "visit_code": find("Visit", "image_visit"),
        }
        sex, age, phase, protocol = (
            find("Sex"),
            find("Age"),
            find("Phase"),
            find("Imaging Protocol"),
        )
        for row in table.rows:
            image = self._images.get(_image_id(table, row, image_id) or "")
            ptid = (table.text(row, subject) or "").upper() or (image.subject if image else "")
            if image and image.subject != ptid:
                problem = f"is of {ptid} here, and of {image.subject} in {image.folder}"
                raise table.error(row, image_id or 0, problem)
            if (history := self.histories.get(ptid)) is None:
                continue
            n_matched += 1
            history.sex = history.sex or values.sex(values.text(table, row, sex))
            if label := values.label(table, row, group):
                history.enrol("collection Group", label, image)
            if image is None:
                continue
            if years := values.age(table, row, age):
                history.age_at_image[image.image_id] = years
            image.day = image.day or dates.read(row)
            image.phase = image.phase or values.phase(table.text(row, phase))
            for name, column in described.items():
                setattr(image, name, table.text(row, column) or getattr(image, name))
            terms = dict(re.findall(r"(\w[\w ]*)=([^;]*)", table.text(row, protocol) or ""))
            tesla = values.parse_tesla(terms.get("Field Strength"))
            image.field_strength = image.field_strength or tesla
            image.tracer = image.tracer or terms.get("Radiopharmaceutical")
        return n_matched

    def _read_adnimerge(self, table: Table) -> int:
        find, n_matched = table.find, 0
        dates, baseline_dates = (DateColumn(table, find(n)) for n in ("EXAMDATE", "EXAMDATE_bl"))
        dx, dx_bl, age, sex = find("DX"), find("DX_bl"), find("AGE"), find("PTGENDER")
        code, phase, image_id = find("VISCODE"), find("COLPROT"), find("IMAGEUID")
        tesla = find("FLDSTRENG")
        measures = {key: (find(name), read) for key, (name, read) in _MEASURES.items()}
        for row, history in self._rows(table):
            n_matched += 1
            visit = Visit(
                source="ADNIMERGE",
                day=dates.read(row),
                codes=_codes(table, row, code),
                label=values.label(table, row, dx),
                phase=values.phase(table.text(row, phase)),
                image_id=_image_id(table, row, image_id),
                field_strength=values.field_strength(table, row, tesla),
                measures={
                    key: read(table, row, column) for key, (column, read) in measures.items()
                },
            )
            history.add(visit)
            if label := values.label(table, row, dx_bl):
                history.enrol("ADNIMERGE DX_bl", label)
            history.sex = history.sex or values.sex(values.text(table, row, sex))
            history.baseline_age = history.baseline_age or values.age(table, row, age)
            stated = baseline_dates.read(row) or (visit.day if "bl" in visit.codes else None)
            history.baseline_day = stated or history.baseline_day
        return n_matched

    def _read_dxsum(self, table: Table) -> int:
        find, n_matched = table.find, 0
        dates, phase = DateColumn(table, find("EXAMDATE")), find("Phase")
        codes = find("VISCODE"), find("VISCODE2")
        columns = {find(name): classes.split() for name, classes in _DIAGNOSIS_CODES.items()}
        for row, history in self._rows(table):
            n_matched += 1
            labels = (_coded_label(table, row, *column) for column in columns.items())
            visit = Visit(
                source="DXSUM",
                day=dates.read(row),
                codes=_codes(table, row, *codes),
                label=next(filter(None, labels), None),
                phase=values.phase(table.text(row, phase)),
            )
            history.add(visit)
            if visit.codes & {"bl", "4_bl"}:
                history.baseline_day = history.baseline_day or visit.day
        return n_matched

    def _read_qc(self, table: Table) -> int:
        name = next(name for name in _QC if table.find(name) is not None)
        verdict, key = table.find(name), table.find("loni_image", "LONIUID")
        # LONIUID is a series in the MRI table and an image in the PET tables.
        is_series = name == "PASS" and "MRI" in table.path.name.upper()
        images = defaultdict(list)
        for image in self._images.values():
            images[image.series_id if is_series else image.image_id].append(image)
        n_matched = 0
        for row in table.rows:
            number = (table.text(row, key) or "").upper().lstrip("IS").removesuffix(".0")
            for image in images.get(("S" if is_series else "I") + number, []):
                n_matched += 1
                if values.number(table, row, verdict) == _QC[name]:
                    image.failed_qc_in = table.path.name
        return n_matched

    def _rows(self, table: Table) -> Iterator[tuple[Row, History]]:
        """The rows about people on disk, by PTID or else by the whole roster id."""
        ptid, roster_id = table.find("PTID"), table.find("RID")
        for row in table.rows:
            if subject := table.text(row, ptid):
                subjects = [subject.upper()]
            else:
                subjects = self._by_roster_id.get(
                    values.whole_number(table, row, roster_id) or -1, []
                )
            if len(subjects) > 1:
                raise table.error(row, roster_id or 0, f"could be {' or '.join(subjects)}")
            if subjects and subjects[0] in self.histories:
                yield row, self.histories[subjects[0]]


def _image_id(table: Table, row: Row, column: int | None) -> str | None:
    """I9000001, which tables also spell 9000001 or 9000001.0."""
    if (cell := values.text(table, row, column)) is None:
        return None
    if match := re.fullmatch(r"[IS]?(\d+)", cell.upper()):
        return f"I{int(match[1])}"
    if re.search("[A-Za-z]", cell):  # 9.00E+06 has lost its last digits.
        raise table.error(row, column or 0, "is not an image id. Save that column as text")
    return f"I{values.whole_number(table, row, column):.0f}"


def _codes(table: Table, row: Row, *columns: int | None) -> frozenset[str]:
    return frozenset(code.lower() for column in columns if (code := table.text(row, column)))


def _coded_label(
    table: Table, row: Row, column: int | None, classes: list[str]
) -> values.Label | None:
    if re.search("[A-Za-z]", values.text(table, row, column) or ""):
        return values.label(table, row, column)
    if (code := values.number(table, row, column)) is None or code == _NO_DIAGNOSIS_CODE:
        return None
    if code not in range(1, len(classes) + 1):
        raise table.error(row, column or 0, f"is not a diagnosis code from 1 to {len(classes)}")
    return values.parse_label(classes[int(code) - 1])
