"""A value that the run does not need becomes unknown with a note; one that it needs stops it."""

import pytest

from aemvc.cohort import plan_cohort
from aemvc.errors import InputError
from tests.cohort.adni_tree import BASELINE, MONTH_6
from tests.cohort.bids_tree import scan, write

A, B = "999_S_9001", "999_S_9002"


def sheet(tmp_path, text):
    (tmp_path / "sheet.csv").write_text(text)
    return tmp_path / "sheet.csv"


def dangle(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to("../.git/annex/objects/absent")


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *(("age", cell) for cell in ("35-40", "65+", "<50", "adult", "1950", "-7")),
        ("field_strength", "high"),
        ("gap_days", "soon"),
        ("adnimerge_fdg", ">2"),
    ],
)
def test_a_sheets_odd_value_is_unknown_and_named(tmp_path, column, cell):
    plan = plan_cohort(
        sheet(tmp_path, f"subject,t1,pet,{column}\na,1.nii,2.nii,{cell}\nb,3.nii,4.nii,3")
    )
    assert [getattr(person, column) for person in plan.people] == [None, 3]
    assert f"unknown: {tmp_path}/sheet.csv, line 2, column {column}: '{cell}'" in plan.summary()


@pytest.mark.parametrize(("cell", "age"), [("89+", 89), ("90+", 90), (">89", 89), ("≥ 90", 90)])
def test_the_capped_age_of_the_oldest(tmp_path, cell, age):
    assert plan_cohort(sheet(tmp_path, f"subject,t1,age\na,1.nii,{cell}")).people[0].age == age


def test_a_filter_that_needs_the_odd_value_says_so(tmp_path):
    path = sheet(tmp_path, "subject,t1,field_strength\na,1.nii,high")
    with pytest.raises(InputError, match=r"field_strength is unknown.*\n.*'high' is not a field"):
        plan_cohort(path, field_strength=[3])


def test_a_sheets_diagnosis_is_needed_unless_the_person_is_excluded(tmp_path):
    path = sheet(tmp_path, "subject,t1,diagnosis,exclude\na,1.nii,FTD,yes\nb,2.nii,MIC,no")
    with pytest.raises(InputError, match=r"^[^\n]*line 3, column diagnosis: 'MIC'[^\n]*$"):
        plan_cohort(path)
    assert len(plan_cohort(path, exclusions=write(tmp_path, "out.txt", "b")).people) == 2


def test_age_bands_of_a_bids_dataset_get_one_note(root):
    for subject in "abc":
        scan(root, f"sub-{subject}_T1w")
    write(root, "participants.tsv", "participant_id,age\nsub-a,70-74\nsub-b,80-84\nsub-c,90+")
    plan = plan_cohort(root)
    assert [person.age for person in plan.people] == [None, None, 90]
    (note,) = (note for note in plan.notes if "unknown" in note)
    assert "'70-74' is a range of ages" in note
    assert "'80-84'" in note


def test_another_disease_is_no_label_whatever_the_screening_said(root):
    scan(root, "sub-a_ses-M000_T1w")
    write(root, "participants.tsv", "participant_id,diagnosis_sc,group\nsub-a,CN,control")
    write(root, "sub-a/sub-a_sessions.tsv", "session_id,diagnosis\nses-M000,BV")
    plan = plan_cohort(root)
    assert plan.people[0].diagnosis is None
    assert plan.people[0].label_source.startswith("sessions.tsv ses-M000 gives BV")
    assert "line 2, column diagnosis: 'BV' is not a diagnosis" in plan.summary()


def test_clinicas_other_column_names(root):
    scan(root, "sub-a_ses-M024_T1w")
    table = "session_id,{},current_study\nses-M024,MCI,ADNI2"
    write(root, "sub-a/sub-a_sessions.tsv", table.format("diagnostic"))
    (person,) = plan_cohort(root).people
    assert (person.diagnosis, person.phase) == ("MCI", "ADNI2")
    write(root, "sub-a/sub-a_sessions.tsv", table.format("clinical_diag"))
    assert "Not read as the diagnosis: clinical_diag" in plan_cohort(root).summary()


def test_the_whole_dataset_settles_the_order_of_day_and_month(root):
    def add(subject, x, y):
        for session in "xy":
            scan(root, f"sub-{subject}_ses-{session}_T1w")
        rows = f"session_id,examination_date\nses-x,{x}\nses-y,{y}"
        write(root, f"sub-{subject}/sub-{subject}_sessions.tsv", rows)

    add("a", "04/06/2011", "03/09/2011")
    with pytest.raises(InputError, match=r"order of the sessions(.|\n)*could be day/month"):
        plan_cohort(root)
    for settling, first in (("03/21/2011", "ses-y"), ("21/03/2011", "ses-x")):
        add("b", settling, "01/01/2015")
        assert plan_cohort(root).people[0].t1.path.parts[-3] == first


def test_bids_tables_with_faults_that_do_not_matter(root):
    t1 = scan(root, "sub-a_ses-1_T1w")
    (root / "participants.tsv").write_bytes(
        "participant_id\tdiagnosis\tage\tnote\nsub-a\tAD\t70\tné\nsub-a\tAD\t71\t\n".encode(
            "cp1252"
        )
    )
    write(root, "sub-a/sub-a_sessions.tsv", "session_id,acq_time\nses-1,spring\nses-2,04/06/2011")
    write(root, "sub-a/ses-1/sub-a_ses-1_scans.tsv", "")
    write(root, "T1w.json", {"MagneticFieldStrength": "strong"})
    plan = plan_cohort(root)
    (person,) = plan.people
    assert (person.t1.path, person.diagnosis, person.age) == (t1, "AD", None)
    for cause in ("the age differs", "'spring' is not a date", "scans.tsv is empty", "'strong'"):
        assert cause in plan.summary()


def test_unfetched_files_are_named_as_such(root):
    dangle(scan(root, "sub-a_T1w"))
    scan(root, "sub-a_pet")
    dangle(root / "sub-a/pet/sub-a_pet.json")
    plan = plan_cohort(root)
    assert "sub-a_pet.json is a dangling link" in plan.people[0].pet_absent_reason
    assert "Scans that are dangling links" in plan.summary()
    for table in ("sub-a/sub-a_sessions.tsv", "participants.tsv"):
        dangle(root / table)
        with pytest.raises(InputError, match=f"{table} is a dangling link.*datalad get"):
            plan_cohort(root)


def test_a_damaged_sidecar_is_named(root):
    scan(root, "sub-a_T1w")
    scan(root, "sub-a_pet")
    write(root, "pet.json", '{"TracerName": "FDG"')
    assert "pet.json is not a valid JSON" in plan_cohort(root).people[0].pet_absent_reason


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.xlsx", r"workbook \(.xlsx\).*CSV"), ("a.ODS", "workbook"), ("a.zip", "Unpack it")],
)
def test_an_input_that_is_no_text_says_what_it_is(tmp_path, name, cause):
    (tmp_path / name).write_bytes(b"PK\3\4\x14\0\xff")
    with pytest.raises(InputError, match=cause):
        plan_cohort(tmp_path / name)


@pytest.mark.parametrize(
    "odd",
    [
        {"Hippocampus": ">9000"},
        {"FDG": "failed"},
        {"FLDSTRENG": "unknown"},
        {"IMAGEUID": "9.00E+06"},
        {"AGE": "70-74"},
        {"PTGENDER": "X"},
        {"DX": "FTD"},
        {"EXAMDATE": "never"},
        {"EXAMDATE_bl": "never"},
        {"PTID": "", "RID": "x"},
    ],
)
def test_an_odd_cell_at_another_visit_of_adnimerge(tree, odd):
    tree.t1(A)
    usual = {"PTID": A, "VISCODE": "bl", "EXAMDATE": BASELINE, "DX": "MCI", "PTGENDER": "Male"}
    tree.write_table(
        "ADNIMERGE.csv", [usual | {"VISCODE": "m06", "EXAMDATE": MONTH_6} | odd, usual]
    )
    plan = plan_cohort(tree.root)
    assert (plan.people[0].diagnosis, plan.people[0].sex) == ("MCI", "M")
    name, cell = list(odd.items())[-1]
    assert f"line 2, column {name}: '{cell}'" in plan.summary()


def test_an_odd_adni_diagnosis_stops_the_run_only_if_the_label_rests_on_it(tree):
    tree.t1(A, group="Volunteer")
    tree.write_collection()
    rows = [{"PTID": A, "EXAMDATE": day, "DIAGNOSIS": 7} for day in (BASELINE, MONTH_6)]
    tree.write_table("DXSUM.csv", rows)
    with pytest.raises(InputError, match=r"^\S.*line 2, column DIAGNOSIS: '7' is not a diagnosis"):
        plan_cohort(tree.root)
    tree.write_table("DXSUM.csv", [rows[0] | {"DIAGNOSIS": 1}, rows[1]])
    assert plan_cohort(tree.root).people[0].diagnosis == "CN"


def test_a_spoilt_image_id_matters_only_if_it_may_be_of_an_image_on_disk(tree):
    tree.t1(A)
    (own,) = tree.collection
    spoilt = own | {"Image Data ID": "9.00E+06"}
    tree.write_table("study.csv", [own, spoilt, spoilt | {"Subject": B}])
    assert plan_cohort(tree.root).people[0].age == 74
    tree.write_table("study.csv", [spoilt])
    with pytest.raises(InputError, match=r"'9\.00E\+06' is not an id"):
        plan_cohort(tree.root)
