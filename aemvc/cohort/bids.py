"""A BIDS dataset, including the one that Clinica makes from ADNI."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from aemvc import values
from aemvc.cohort.bids_tables import (
    NO_ENTRY,
    Entry,
    is_baseline_name,
    read_entries,
    with_bids_facts,
)
from aemvc.cohort.choosing import Candidate, choose
from aemvc.cohort.files import ScanSource, Skipped, format_of, sidecars, walk
from aemvc.cohort.people import Person, id_problem
from aemvc.cohort.selection import Selection
from aemvc.errors import InputError
from aemvc.ids import folder_key
from aemvc.tracers import names_fdg, names_other_tracer
from aemvc.wording import some

CLINICA_LEVELS = {
    "coregiso": "8mm",
    "coregstd": "standardized",
    "coregavg": "averaged",
    "coregdyn": "dynamic",
}
_SCAN = re.compile(r"sub-.*_(T1w|pet)\.(nii|nii\.gz|mgz|hdr|v|i)")


@dataclass
class _Subject:
    name: str
    participant: Entry
    scans: list[Path] = field(default_factory=list)
    sessions: dict[str, Entry] = field(default_factory=dict)
    scan_rows: dict[str, Entry] = field(default_factory=dict)
    other_pet: str | None = None

    def session(self, name: str | None) -> Entry:
        return self.sessions.get(name or "", NO_ENTRY)


def is_bids(root: Path) -> bool:
    return any(path.is_dir() for path in root.glob("sub-*"))


def read_bids(
    root: Path, selection: Selection, skipped: list[Skipped], notes: list[str]
) -> list[Person]:
    subjects = _find_subjects(root, skipped, notes)
    candidates = [scan for subject in subjects.values() for scan in _candidates(subject, skipped)]
    other_pets = {name: s.other_pet for name, s in subjects.items() if s.other_pet}
    people = []
    for person, t1 in choose(candidates, other_pets, selection, skipped, notes):
        subject, name = subjects[person.subject], t1.session or ""
        row = subject.session(name)
        people.append(
            with_bids_facts(person, subject.participant, row, name, is_first=not t1.visit)
        )
    if empty := sorted(set(subjects) - {candidate.subject for candidate in candidates}):
        notes.append(f"Left out for having no usable scan: {some(empty)}.")
    return people


def _find_subjects(root: Path, skipped: list[Skipped], notes: list[str]) -> dict[str, _Subject]:
    table = root / "participants.tsv"
    participants = read_entries(table, "participant_id", "sub-") if table.exists() else {}
    subjects: dict[str, _Subject] = {}
    for folder in sorted(root.iterdir()):
        if folder.is_dir() and folder.name.startswith("sub-"):
            if problem := id_problem(folder.name):
                raise InputError(f"The name of {folder} {problem}. Rename the folder.")
            subject = _Subject(folder.name, participants.get(folder.name, NO_ENTRY))
            if (twin := subjects.setdefault(folder_key(folder.name), subject)) is not subject:
                raise InputError(f"{folder} and {twin.name} differ only in case. Rename one.")
            _read_subject(folder, subject, skipped)
        elif folder.is_dir() and not folder.name.startswith("."):
            skipped.append(Skipped(folder, "a folder outside the subjects of the dataset"))
        elif format_of(folder.name):
            skipped.append(Skipped(folder, "an image outside the subjects of the dataset"))
    if not participants:
        notes.append(f"{table} is missing or lists nobody.")
    elif unlisted := [s.name for s in subjects.values() if s.name not in participants]:
        notes.append(
            f"participants.tsv lists {some(participants, 3)}, and has no row for {some(unlisted)}."
        )
    return {subject.name: subject for subject in subjects.values()}


def _read_subject(top: Path, subject: _Subject, skipped: list[Skipped]) -> None:
    for folder, names in walk(top, skipped):
        for name in names:
            path = folder / name
            if name.endswith("_sessions.tsv"):
                subject.sessions = read_entries(path, "session_id", "ses-")
            elif name.endswith("_scans.tsv"):
                rows = read_entries(path, "filename")
                subject.scan_rows |= {Path(file).name: entry for file, entry in rows.items()}
            elif not _SCAN.fullmatch(name):
                if not name.endswith(".json"):
                    skipped.append(Skipped(path, "not named as a T1w or a PET image"))
            elif not name.startswith(f"{subject.name}_"):
                skipped.append(Skipped(path, f"named for another person than {subject.name}"))
            else:
                subject.scans.append(path)


def _candidates(subject: _Subject, skipped: list[Skipped]) -> list[Candidate]:
    candidates = []
    for path in subject.scans:
        *pairs, suffix = path.name.split("_")
        suffix = suffix.partition(".")[0]
        entities = dict(pair.partition("-")[::2] for pair in pairs)
        fields = _sidecar_fields(path)
        if reason := _against_pet(entities, fields) if suffix == "pet" else _against_t1(entities):
            skipped.append(Skipped(path, reason))
            if suffix == "pet":
                subject.other_pet = f"no usable FDG-PET; one PET is skipped as: {reason}"
            continue
        folders = [part for part in path.parts[-3:-1] if part.startswith("ses-")]
        session = f"ses-{entities['ses']}" if "ses" in entities else "".join(folders[:1])
        row = subject.scan_rows.get(path.name, NO_ENTRY)
        tesla = fields.get("MagneticFieldStrength") or row.text("mri_field")
        candidates.append(
            Candidate(
                subject=subject.name,
                kind="FDG" if suffix == "pet" else "T1",
                source=ScanSource(path),
                rank=(len(entities), _natural(path.name)),
                description="_".join([*pairs[1:], suffix]),
                day=row.day(),
                session=session,
                level=CLINICA_LEVELS.get(entities.get("rec", ""), "raw"),
                field_strength=values.parse_tesla(tesla),
                phase=_phase(subject, session),
            )
        )
    return _placed_in_time(candidates, subject)


def _placed_in_time(candidates: list[Candidate], subject: _Subject) -> list[Candidate]:
    """Number the sessions, and give undated scans the date of theirs."""
    days: dict[str, list[date]] = defaultdict(list)
    for scan in candidates:
        days[scan.session or ""] += filter(None, [scan.day or subject.session(scan.session).day()])
    if all(days.values()):
        order = sorted(days, key=lambda name: (min(days[name]), _natural(name)))
    else:
        order = sorted(days, key=lambda name: (not is_baseline_name(name), _natural(name)))
    with_t1 = [
        name for name in order if any(c.session == name and c.kind == "T1" for c in candidates)
    ]
    return [
        replace(
            scan,
            visit=with_t1.index(scan.session or "") if scan.kind == "T1" else None,
            session_day=subject.session(scan.session).day(),
        )
        for scan in candidates
    ]


def _phase(subject: _Subject, session: str) -> str | None:
    at_baseline = subject.participant.text("original_study") if is_baseline_name(session) else None
    return values.phase(subject.session(session).text("phase", "colprot") or at_baseline)


def _against_t1(entities: dict[str, str]) -> str | None:
    if "ce" in entities:
        return "a T1 with a contrast agent"
    return None if entities.get("part", "mag") == "mag" else "not a magnitude image"


def _against_pet(entities: dict[str, str], fields: dict[str, Any]) -> str | None:
    old_style = entities.get("acq", "")  # Before `trc`, the tracer was given as `acq`.
    is_tracer = names_fdg(old_style) or names_other_tracer(old_style)
    in_name = entities.get("trc") or (old_style if is_tracer else None)
    tracers = [str(name) for name in (in_name, fields.get("TracerName")) if name and name != "n/a"]
    if not tracers:
        return "a PET whose tracer is not named; add trc- to its name or TracerName to its sidecar"
    if not all(map(names_fdg, tracers)):
        return f"a PET with the tracer {' or '.join(dict.fromkeys(tracers))}"
    return "not corrected for attenuation" if entities.get("rec", "").startswith("nac") else None


def _sidecar_fields(path: Path) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for sidecar in sidecars(path):
        try:
            fields |= dict(json.loads(sidecar.read_bytes()))
        except (ValueError, TypeError, FileNotFoundError, PermissionError):
            continue  # Intake rejects a PET with a damaged sidecar, and a T1 needs none.
    return fields


def _natural(name: str) -> tuple[str | int, ...]:
    """Orders ses-M6 before ses-M12."""
    return tuple(int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name)))
