"""A download as ADNI has packed them since October 2024."""

from dataclasses import replace

import pytest

from aemvc.cohort import plan_cohort
from aemvc.cohort.resolution import cohort_resolution
from aemvc.errors import InputError
from tests.cohort.adni_tree import FDG_AVERAGED, FDG_RAW, AdniTree
from tests.cohort.bids_tree import scan

A, B = "999_S_10001", "999_S_10002"
STANDARD, DAY = "Accelerated Sagittal MPRAGE (MSV21)", "2024-03-05"
STANDARDIZED = "Coreg, Avg, Standardized Image and Voxel Size"


@pytest.fixture
def tree(tmp_path):
    return AdniTree(tmp_path / "in", "2025")


def t1(tree, description=STANDARD, subject=A, **options):
    return tree.t1(subject, description, DAY, suffix=".dcm", n_files=2, **options)


def write(tree, table, *rows):
    return tree.write_table(f"my_search_{table}_02Jan2025.csv", list(rows))


def ids(product, subject=A):
    return {"image_id": product.image_id[1:], "subject_id": subject}


def write_manifest(tree, *products):
    write(
        tree,
        "Manifest",
        *(ids(p) | {"study_id": 1, "series_id": p.series_id[1:]} for p in products),
    )


def not_downloaded(product):
    product.path.unlink()
    return product


def only_person(tree, **settings):
    (person,) = plan_cohort(tree.root, **settings).people
    return person


def test_the_new_tables_give_age_sex_diagnosis_and_field_strength(tree):
    mri, pet = t1(tree), tree.pet(A, "Brain_6x5", "2024-03-20", suffix=".dcm", n_files=3)
    visit = {"image_visit": "4_sc", "image_date": DAY}
    about = {"series_type": "T1w", "series_description": STANDARD, "magnetic_field_strength": 2.89}
    write(tree, "Key_MRI", ids(mri) | visit | about)
    write(tree, "Key_PET", ids(pet) | {"radiopharmaceutical": "18F-FDG"})
    write_manifest(tree, mri, pet)
    entry = {"entry_age": 71.2, "entry_date": "2024-01-29", "entry_research_group": "MCI"}
    write(tree, "Study_Entry", {"subject_id": A} | entry)
    write(tree, "PTDEMOG", {"PTID": A, "RID": 10001, "PTGENDER": 2, "PTDOB": "11/1952"})

    plan = plan_cohort(tree.root)

    (person,) = plan.people
    assert (person.age, person.sex, person.field_strength, person.phase) == (71.3, "F", 3, "ADNI4")
    assert (person.label_source, person.t1_description) == ("Study_Entry: MCI", STANDARD)
    assert (len(person.t1.files()), len(person.pet.files()), person.gap_days) == (2, 3, 15)
    assert plan.skipped == []


def test_the_group_at_entry_is_not_given_to_a_scan_years_later(tree):
    t1(tree)
    entry = {"entry_age": 60, "entry_date": "2014-03-05", "entry_research_group": "CN"}
    write(tree, "Study_Entry", {"subject_id": A} | entry)
    assert (only_person(tree).age, only_person(tree).diagnosis) == (70, None)
    write(tree, "DXSUM", {"PTID": A, "VISCODE": "4_init", "EXAMDATE": "2024-02-20", "DIAGNOSIS": 3})
    assert only_person(tree).diagnosis == "AD"


@pytest.mark.parametrize(
    ("born", "age"),
    [
        ({"PTDOB": "03/1950", "PTDOBYY": 1950}, 74.0),
        ({"PTDOB": "1950-03-01"}, 74.0),
        ({"PTDOB": "Mar-50", "PTDOBYY": "1950-01-01"}, 73.7),
        ({"PTDOB": -4, "PTDOBYY": "1950.0"}, 73.7),
        ({"PTDOB": "03/2050"}, None),
    ],
)
def test_the_age_from_the_date_of_birth(tree, born, age):
    t1(tree)
    write(tree, "PTDEMOG", {"RID": 10001, "PTGENDER": -4}, {"RID": 10001, "PTGENDER": "1.0"} | born)
    assert (only_person(tree).age, only_person(tree).sex) == (age, "M")


def test_tables_that_disagree_give_no_sex(tree):
    t1(tree)
    tree.write_collection()
    write(tree, "PTDEMOG", {"PTID": A, "PTGENDER": 1})
    plan = plan_cohort(tree.root)
    assert plan.people[0].sex is None
    assert f"the sex of {A}, on which the tables disagree" in plan.summary()


def test_a_table_joined_on_adnis_site(tree):
    t1(tree, visit="4_sc")
    row = {"subject_id": A, "visit": "4_sc", "DIAGNOSIS": 2, "PTGENDER": 1, "entry_age": 70}
    write(tree, "My_Table", row)
    person = only_person(tree)
    assert (person.diagnosis, person.sex) == ("MCI", "M")


def test_a_product_takes_the_field_strength_of_its_original(tmp_path):
    tree = AdniTree(tmp_path, "flat")
    tree.t1(A, series_id="S7")
    row = {"SubjectID": A, "Visit": "ADNI Screening", "MagStrength": 1.494, "Sequence": "MP-RAGE"}
    write(tree, "MPRAGEMETA", row | {"ScanDate": "2006-05-02", "SeriesID": 7, "ImageUID": 5})
    person = only_person(tree)
    assert (person.field_strength, person.t1_date) == (1.5, "2006-05-02")
    assert "Scaled" in person.t1_description


@pytest.mark.parametrize(
    "other",
    [
        "CS Sagittal MPRAGE (MSV22)",
        "HS Sagittal MPRAGE (MSV22)",
        "Accelerated Sagittal CS-MPRAGE",
        "Sagittal MPRAGE by a new method",
        f"{STANDARD}_ND",
        "3D T1 SAG",
    ],
)
def test_the_standard_t1_wins_and_another_serves_without_it(tree, other):
    second = t1(tree, other)
    assert only_person(tree).t1.image_id == second.image_id
    standard = t1(tree)
    plan = plan_cohort(tree.root)
    assert plan.people[0].t1.image_id == standard.image_id
    assert "A tie" not in plan.summary()


def test_a_table_vouches_for_a_t1_whose_name_tells_nothing(tree):
    mri = t1(tree, "Sagittal 3D")
    write(tree, "Key_MRI", ids(mri) | {"series_type": "T1w"})
    assert only_person(tree).t1.image_id == mri.image_id


def test_two_like_scans_of_one_day_are_announced(tree):
    first, _ = t1(tree), t1(tree)
    assert f"settled by name or id, for {A} ({first.image_id})" in plan_cohort(tree.root).summary()


def test_mriquality_is_matched_through_the_manifest(tree):
    failed, repeat = t1(tree), t1(tree, f"{STANDARD} REPEAT")
    tree.write_table("MRIQUALITY.csv", [{"RID": 10001, "LONIUID": failed.series_id[1:], "PASS": 0}])
    assert f"MRIQUALITY.csv fails a scan of {A}" in plan_cohort(tree.root).summary()
    write_manifest(tree, failed, repeat)
    plan = plan_cohort(tree.root)
    assert plan.people[0].t1.image_id == repeat.image_id
    assert "fails a scan" not in plan.summary()


@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("TRUE", "FALSE"), ("1.0", "")])
def test_the_series_that_mayo_selected_wins(tree, yes, no):
    marks = {t1(tree): no, (repeat := t1(tree, f"{STANDARD} REPEAT")): yes}
    rows = [
        {"RID": 10001, "loni_image": p.image_id, "series_selected": m} for p, m in marks.items()
    ]
    write(tree, "MAYOADIRL_MRI_IMAGEQC", *rows)
    assert only_person(tree).t1.image_id == repeat.image_id


def test_the_current_mriqc_table(tree):
    grades = {t1(tree): 4, (second := t1(tree)): 1}
    about = {"ParticipantID": A, "MagneticFieldStrength": 3}
    write(
        tree,
        "MRIQC",
        *(about | {"LONIImage": p.image_id[1:], "SeriesQC": n} for p, n in grades.items()),
    )
    person = only_person(tree)
    assert (person.t1.image_id, person.field_strength) == (second.image_id, 3)


@pytest.mark.parametrize("link", ["manifest", "xml"])
def test_petqc_judges_an_original_that_was_not_downloaded(tree, link):
    t1(tree)
    original = not_downloaded(tree.pet(A, FDG_RAW, DAY, series_id="S5"))
    product = tree.pet(A, day=DAY, series_id="S5")
    row = {"RID": 10001, "LONIUID": original.image_id}
    tree.write_table("PETQC.csv", [row | {"PASS": 1}])
    plan = plan_cohort(tree.root)
    assert "PETQC.csv lists these people, and none of their images" in plan.summary()
    assert not any(entry.path.name == "PETQC.csv" for entry in plan.skipped)

    tree.write_table("PETQC.csv", [row | {"PASS": 0}])
    if link == "manifest":
        write_manifest(tree, original, product)
    else:
        uids = "".join(f"<imageUID>{p.image_id[1:]}</imageUID>" for p in (product, original))
        xml = f"<idaxs><seriesIdentifier>5</seriesIdentifier>{uids}</idaxs>"
        (tree.root / f"ADNI_S5_{product.image_id}.xml").write_text(xml)
    assert "failed QC in PETQC.csv" in only_person(tree).pet_absent_reason


@pytest.mark.parametrize(
    ("modality", "description", "is_used"),
    [
        ("PT", "FDG Brain CTAC", True),
        ("PT", "[BR_CTAC] FDG", True),
        ("CT", "FDG CTAC", False),
        ("PT", "FDG Brain NAC", False),
        ("PT", "FDG non-AC", False),
        ("PT", "FDG Uncorrected", False),
    ],
)
def test_only_the_corrected_pet_is_used(tree, modality, description, is_used):
    t1(tree)
    tree.add(A, modality, description, DAY, visit="4_bl", suffix=".dcm")
    assert (only_person(tree).pet is not None) == is_used


def test_units_are_never_mixed_without_a_reference_region(tree, tmp_path):
    for number, level in enumerate((STANDARDIZED, FDG_AVERAGED, FDG_RAW)):
        t1(tree, subject=f"999_S_1000{number}")
        tree.pet(f"999_S_1000{number}", level, DAY)
    people = plan_cohort(tree.root, pet_reference="none").people
    assert [person.pet_excluded for person in people] == [True, False, False]
    assert cohort_resolution(people, one_unit=True) == "unscaled"
    assert cohort_resolution([replace(people[0], exclude=None)], one_unit=True) == "standardized"

    mixed = plan_cohort(tree.root)
    assert not any(person.pet_excluded for person in mixed.people)
    mixed.write_cohort(tmp_path / "cohort.tsv")
    with pytest.raises(InputError, match="With pet_reference none they cannot be compared"):
        plan_cohort(tmp_path / "cohort.tsv", pet_reference="none")


def test_withdrawn_participants_are_excluded_from_every_kind_of_input(tree, root, tmp_path):
    for subject in ("381_S_10021", "381_S_1002", A):
        t1(tree, subject=subject)
    plan = plan_cohort(tree.root)
    assert [person.subject for person in plan.people if person.excluded] == ["381_S_10021"]
    assert "ADNI withdrew" in plan.summary()

    scan(root, "sub-ADNI381S10021_T1w")
    assert "ADNI withdrew" in plan_cohort(root).people[0].exclude_reason

    sheet = tmp_path / "sheet.csv"
    sheet.write_text("subject,t1,exclude\n381_S_10021,1.nii,\n381_S_10022,2.nii,no")
    assert [person.excluded for person in plan_cohort(sheet).people] == [True, False]
