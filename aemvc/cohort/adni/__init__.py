"""An ADNI download as it comes: images in any arrangement, with whichever tables are at hand."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from aemvc import values
from aemvc.cohort.adni import candidates
from aemvc.cohort.adni.clinical import VISIT_WINDOW_DAYS, History
from aemvc.cohort.adni.images import Image, find_images
from aemvc.cohort.adni.metadata import read_metadata
from aemvc.cohort.choosing import Candidate, choose
from aemvc.cohort.files import Skipped
from aemvc.cohort.misplaced import nothing_found
from aemvc.cohort.people import Person
from aemvc.cohort.selection import Selection
from aemvc.wording import some


def read_adni(
    root: Path, tables: list[Path], selection: Selection, skipped: list[Skipped], notes: list[str]
) -> list[Person]:
    images, other_files = find_images(root, skipped, notes)
    if not images:
        raise nothing_found(root, other_files, skipped)
    histories = read_metadata(root, images, other_files, tables, skipped, notes)
    by_subject = defaultdict(list)
    for image in images:
        by_subject[image.subject].append(image)

    image_of: dict[Candidate, Image] = {}
    other_pets = {}
    for subject, own in by_subject.items():
        candidates.complete(own, histories[subject])
        usable = []
        for image in own:
            if (reason := candidates.why_unusable(image)) is None:
                usable.append(image)
                continue
            skipped.append(Skipped(image.source.shown(), reason))
            if candidates.is_pet(image):
                other_pets[subject] = f"no usable FDG-PET; one PET is skipped as: {reason}"
        image_of |= candidates.as_candidates(usable, histories[subject], selection.prefer_scaled_2)

    people, undated = [], []
    for person, t1 in choose(image_of, other_pets, selection, skipped, notes):
        own, image = by_subject[person.subject], image_of[t1]
        people.append(_with_clinical_facts(person, image, own, histories[person.subject]))
        if image.day is None:
            undated.append(person.subject)
    if undated:
        notes.append(
            f"The T1 has no date, so it may not be the {selection.visit}: {some(undated)}."
        )
    if without_t1 := sorted(set(by_subject) - {candidate.subject for candidate in image_of}):
        notes.append(f"Left out for having no usable scan: {some(without_t1)}.")
    return people


def _with_clinical_facts(person: Person, t1: Image, own: list[Image], history: History) -> Person:
    days = [image.day for image in own if image.day]
    is_first = not days or (t1.day is not None and (t1.day - min(days)).days <= VISIT_WINDOW_DAYS)
    label, source = history.label(t1, is_first_scan=is_first)
    if label == values.Label("MCI", "MCI") and person.phase == "ADNI1" and history.is_baseline(t1):
        label = values.Label("MCI", "LMCI")  # ADNI1 enrolled only what was later named late MCI.
    return replace(
        person,
        diagnosis=label.diagnosis if label else None,
        mci_subtype=label.mci_subtype if label else None,
        label_source=source,
        age=history.age(t1),
        sex=history.sex,
        site=person.subject[:3],
        **(row.measures if (row := history.merged_row(t1)) else {}),  # type: ignore[arg-type]
    )
