"""Using the tables and XML files of a download, and accounting for every other file in it."""

import os
from pathlib import Path

from aemvc import values
from aemvc.cohort.adni.clinical import History
from aemvc.cohort.adni.headers import read_xml
from aemvc.cohort.adni.images import Image
from aemvc.cohort.adni.tables import KNOWN_TABLES, TABLE_SUFFIXES, Records, may_be_known
from aemvc.cohort.files import IMAGE_ID, Skipped
from aemvc.errors import InputError
from aemvc.tables import Table
from aemvc.wording import some

_ADVICE = {".zip": "unpack it", ".xlsx": "save it as CSV", ".xls": "save it as CSV"}


def read_metadata(
    root: Path,
    images: list[Image],
    found: list[Path],
    named: list[Path],
    skipped: list[Skipped],
    notes: list[str],
) -> dict[str, History]:
    """Each person's history, from the tables `named` in the config and those `found` on disk."""
    records = Records(images)
    by_id = {image.image_id: image for image in images}
    used, unread = [], []
    for path in dict.fromkeys([*named, *found]):
        suffix, reason = path.suffix.lower(), None
        if path in named or (suffix in TABLE_SUFFIXES and may_be_known(path)):
            if (result := records.read(path)) is None:
                reason = f"not {KNOWN_TABLES}"
                if path in named:
                    raise InputError(f"{path}, named in tables, is {reason}.")
            elif result[1]:
                used.append(path.name)
            else:
                reason = "a table of other people"
                notes.append(_mismatch(result[0], records))
        elif suffix == ".xml" and (ids := IMAGE_ID.findall(path.name)) and ids[-1] in by_id:
            image = by_id[ids[-1]]
            reason = _use_xml(path, image, records.histories[image.subject])
        elif suffix in _ADVICE:
            reason = f"not read; {_ADVICE[suffix]}"
            unread.append(f"{path.name} ({_ADVICE[suffix]})")
        else:
            reason = f"not a scan, the XML of one, or {KNOWN_TABLES}"
        if reason:
            skipped.append(Skipped(path, reason))
    notes.append(f"Tables read: {some(used, 10)}." if used else _no_table(root))
    if unread:
        notes.append(f"Not read: {some(unread)}.")
    return records.histories


def _use_xml(path: Path, image: Image, history: History) -> str | None:
    if not (fields := read_xml(path, image)):
        return "XML that cannot be read"
    history.sex = history.sex or values.sex(fields.get("subjectSex"))
    if label := values.parse_label(fields.get("researchGroup", "")):
        history.enrol("image XML researchGroup", label, image)
    if (age := fields.get("subjectAge", "")).replace(".", "", 1).isdecimal() and float(age):
        history.age_at_image.setdefault(image.image_id, round(float(age), 1))
    return None


def _mismatch(table: Table, records: Records) -> str:
    column = table.find("PTID", "Subject", "Subject ID", "RID") or 0
    listed = some(dict.fromkeys(row.cells[column] for row in table.rows), 3) or "nobody"
    return (
        f"{table.path.name} matches no scan: it lists {listed}, "
        f"and the scans are of {some(sorted(records.histories), 3)}."
    )


def _no_table(root: Path) -> str:
    readable = (p for p in root.parent.glob("*.csv") if p.is_file() and os.access(p, os.R_OK))
    beside = sorted(filter(may_be_known, readable))
    if beside:
        return (
            f"No table of these people is in {root}, but the folder above has "
            f"{some(path.name for path in beside)}. Give that folder as input, or set tables."
        )
    return f"No table of these people is in {root}. Add the collection CSV, ADNIMERGE or DXSUM."
