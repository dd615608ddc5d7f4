import pytest

from aemvc.cohort import plan_cohort
from aemvc.errors import InputError
from tests.cohort.adni_tree import BASELINE, MONTH_6, AdniTree

A, B, C = "999_S_9001", "999_S_9002", "999_S_9003"


def merged(subject=A, day=BASELINE, code="bl", **columns):
    usual = {"DX_bl": "LMCI", "DX": "MCI", "AGE": 74.3, "PTGENDER": "Male", "COLPROT": "ADNI1"}
    visit = {"PTID": subject, "VISCODE": code, "EXAMDATE": day, "EXAMDATE_bl": BASELINE}
    return visit | usual | columns


def label(tree, **settings):
    (person,) = plan_cohort(tree.root, **settings).people
    return person.diagnosis, person.label_source


def test_the_diagnosis_age_and_measures_are_those_of_the_scans_visit(tree):
    tree.t1(A, day="2008-05-10", visit="m24")
    later = merged(day="2008-05-25", code="m24", DX="Dementia", Hippocampus="6,100", ICV=1512340)
    tree.write_table("ADNIMERGE_05Mar2025.csv", [merged(Hippocampus=7000, FDG=1.2), later])
    tree.write_collection()

    (person,) = plan_cohort(tree.root).people

    assert (person.diagnosis, person.label_source.split(":")[0]) == ("AD", "ADNIMERGE 2008-05-25")
    assert (person.age, person.mci_subtype, person.phase) == (76.3, None, "ADNI1")
    measures = person.adnimerge_hippocampus_mm3, person.adnimerge_icv_mm3, person.adnimerge_fdg
    assert measures == (6100, 1512340, None)


def test_dxsum_comes_before_adnimerge_and_that_before_the_group(tree):
    tree.t1(A, group="SMC")
    tree.write_collection()
    assert label(tree) == ("CN", "collection Group: SMC")
    tree.write_table("ADNIMERGE.csv", [merged(DX="NL to MCI")])
    assert label(tree) == ("MCI", f"ADNIMERGE {BASELINE}: LMCI")
    tree.write_table("DXSUM.csv", [{"RID": 9001, "EXAMDATE": "2006-06-01", "DIAGNOSIS": 3}])
    assert label(tree) == ("AD", "DXSUM 2006-06-01: AD")


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        ({"DIAGNOSIS": "1.0"}, "CN"),
        ({"DIAGNOSIS": "Dementia"}, "AD"),
        ({"DXCURREN": 2, "DXCHANGE": ""}, "MCI"),
        *(({"DXCURREN": -4, "DXCHANGE": code}, "CN") for code in (1, 7, 9)),
        *(({"DXCHANGE": code}, "MCI") for code in (2, 4, 8)),
        *(({"DXCHANGE": code}, "AD") for code in (3, 5, 6)),
        ({"DIAGNOSIS": -1}, None),
        ({"DIAGNOSIS": 10}, None),
    ],
)
def test_dxsum_codes(tree, codes, expected):
    tree.t1(A)
    tree.write_table("DXSUM.csv", [{"PTID": A, "EXAMDATE": BASELINE} | codes])
    assert label(tree)[0] == expected


def test_a_five_digit_roster_id_is_another_person(tree):
    tree.t1(A)
    tree.t1("999_S_19001")
    rows = [
        {"RID": rid, "EXAMDATE": BASELINE, "DIAGNOSIS": dx}
        for rid, dx in (("9.001", 1), (19001, 3))
    ]
    tree.write_table("DXSUM.csv", rows)
    people = plan_cohort(tree.root).people
    assert {p.subject: p.diagnosis for p in people} == {A: "CN", "999_S_19001": "AD"}


def test_a_label_from_enrolment_is_not_given_to_a_later_scan(tree):
    tree.t1(A, day=MONTH_6, visit="m06")
    tree.write_collection()
    assert label(tree) == (None, "no diagnosis is known for the time of this scan")
    tree.write_table("ADNIMERGE.csv", [merged(), merged(day="2007-05-20", code="m12", DX="AD")])
    assert label(tree)[0] is None
    tree.write_table("ADNIMERGE.csv", [merged(), merged(day="2007-05-20", code="m12")])
    assert label(tree) == ("MCI", "the visits before and after: LMCI")


def test_a_later_diagnosis_is_not_given_to_the_baseline_scan(tree):
    tree.t1(A)
    tree.write_table("ADNIMERGE.csv", [merged(DX=""), merged(day=MONTH_6, code="m06", DX="AD")])
    assert label(tree) == ("MCI", "ADNIMERGE DX_bl: LMCI")


def test_a_visit_without_a_date_is_matched_by_its_code(tree):
    tree.t1(A, group="Patient")
    tree.write_table("DXSUM.csv", [{"PTID": A, "VISCODE": "bl", "EXAMDATE": "", "DIAGNOSIS": 3}])
    assert label(tree) == ("AD", "DXSUM at baseline: AD")
    tree.write_collection()
    assert label(tree) == ("AD", "DXSUM bl: AD")


def test_rows_that_contradict_each_other_give_no_label(tree):
    tree.t1(A)
    tree.write_table("ADNIMERGE.csv", [merged(), merged(DX="Dementia")])
    assert label(tree) == (None, f"ADNIMERGE {BASELINE} gives two diagnoses")


def test_group_patient_is_kept_without_a_label(tree):
    tree.t1(A, group="Patient")
    tree.write_collection()
    assert label(tree) == (None, None)
    assert f"not trained on: {A}" in plan_cohort(tree.root).summary()


def test_an_unknown_label_names_its_row(tree):
    tree.t1(A)
    tree.t1(B, group="FTD")
    tree.write_collection()
    with pytest.raises(InputError, match=r"study_1_02_2026\.csv, line 3, column Group: 'FTD'"):
        plan_cohort(tree.root)


def test_a_table_of_other_people_says_what_did_not_match(tree):
    tree.t1(A)
    tree.write_table("ADNIMERGE.csv", [merged(B)])
    expected = f"ADNIMERGE.csv matches no scan: it lists {B}, and the scans are of {A}."
    assert expected in plan_cohort(tree.root).summary()


def test_an_unknown_table_is_skipped_unless_the_config_names_it(tree):
    tree.t1(A)
    table = tree.write_table("MMSE.csv", [{"PTID": A, "MMSCORE": 28}])
    assert [entry.path for entry in plan_cohort(tree.root).skipped] == [table]
    with pytest.raises(InputError, match="named in tables, is not a collection CSV"):
        plan_cohort(tree.root, tables=[table])


def test_field_strength_is_per_scan_and_the_lower_is_preferred(tree):
    at_3 = tree.t1(A, day="2006-04-25")
    at_1_5 = tree.t1(A, series_id="S7")
    listed = tree.t1(A, "MPR; ; N3", series_id="S7")
    tree.write_table(
        "ADNIMERGE.csv", [merged(IMAGEUID=listed.image_id[1:], FLDSTRENG="1.5 Tesla MRI")]
    )
    assert plan_cohort(tree.root, field_strength=[1.5]).people[0].t1.image_id == at_1_5.image_id

    tree.write_xml(at_3, {"Field Strength": "2.89"})
    assert plan_cohort(tree.root).people[0].t1.image_id == at_1_5.image_id
    assert plan_cohort(tree.root, field_strength=[3]).people[0].t1.image_id == at_3.image_id


def test_a_visits_field_strength_is_not_given_to_one_of_two_sessions(tree):
    tree.t1(A)
    tree.write_collection()
    tree.write_table("ADNIMERGE.csv", [merged(FLDSTRENG="1.5 Tesla MRI")])
    assert plan_cohort(tree.root).people[0].field_strength == 1.5
    tree.t1(A, day=BASELINE)
    with pytest.raises(InputError, match="2 x field_strength is unknown"):
        plan_cohort(tree.root, field_strength=[1.5])


@pytest.mark.parametrize(("day", "code"), [(BASELINE, "bl"), (MONTH_6, "m06")])
def test_a_lone_adni1_scan_after_screening_may_be_the_visits_3_t_scan(tree, day, code):
    tree.t1(A, day=day, visit=code)
    tree.write_collection()
    row = merged(day=day, code=code, FLDSTRENG="1.5 Tesla MRI", IMAGEUID=1)
    tree.write_table("ADNIMERGE.csv", [row])
    assert plan_cohort(tree.root).people[0].field_strength is None


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"phase": ["ADNI1"]}, [A, C]),
        ({"mci_subtype": ["EMCI"]}, [B, C]),
        ({"field_strength": [3]}, [B]),
    ],
)
def test_filters_move_people_to_skipped(tree, settings, kept):
    for subject in (A, B, C):
        tree.t1(subject)
    late = merged(B, DX_bl="EMCI", COLPROT="ADNI2", FLDSTRENG="3 Tesla MRI")
    tree.write_table("ADNIMERGE.csv", [merged(A), late, merged(C, DX="CN", DX_bl="CN")])
    plan = plan_cohort(tree.root, **settings)
    assert [person.subject for person in plan.people] == kept
    assert [next(iter(settings)) in entry.reason for entry in plan.skipped] == [True] * (
        3 - len(kept)
    )


def test_the_collection_alone_gives_the_phase_and_subtype_of_a_screening_scan(tree):
    tree.t1("999_S_0999")
    tree.write_collection()
    (person,) = plan_cohort(tree.root).people
    assert (person.phase, person.mci_subtype) == ("ADNI1", "LMCI")


def test_a_search_export_gives_the_field_strength_and_the_tracer(tree):
    protocols = {
        tree.t1(A).image_id: "Acquisition Plane=SAGITTAL; Field Strength=3.0",
        tree.pet(A, "Brain_6x5").image_id: "Frames=6.0;Radiopharmaceutical=18F-FDG",
    }
    about = {"Subject ID": A, "Research Group": "AD", "Phase": "ADNI 2", "Age": "74.3"}
    rows = [
        about | {"Image ID": key[1:], "Imaging Protocol": text} for key, text in protocols.items()
    ]
    tree.write_table("idaSearch.csv", rows)
    (person,) = plan_cohort(tree.root).people
    assert (person.diagnosis, person.phase, person.age) == ("AD", "ADNI2", 74.3)
    assert (person.field_strength, person.pet_level) == (3, "raw")


def test_the_later_qc_tables(tree):
    failed, unrated, pet = tree.t1(A), tree.t1(A), tree.pet(A)
    grades = {failed.image_id: 4, unrated.image_id: -1}
    rows = [{"RID": 9001, "loni_image": key, "series_quality": n} for key, n in grades.items()]
    tree.write_table("MAYOADIRL_MRI_IMAGEQC.csv", rows)
    tree.write_table("PETC3.csv", [{"RID": 9001, "LONIUID": pet.image_id, "SCANQLTY": 0}])
    (person,) = plan_cohort(tree.root).people
    assert (person.t1.image_id, person.pet) == (unrated.image_id, None)


def test_a_scan_that_failed_qc_is_passed_over_with_its_whole_series(tree):
    failed, repeat = tree.t1(A), tree.t1(A, "MP-RAGE REPEAT")
    raw = tree.pet(A, "FDG", series_id="S5")
    tree.pet(A, series_id="S5")
    tree.write_table("MRIQUALITY.csv", [{"RID": 9001, "LONIUID": failed.series_id[1:], "PASS": 0}])
    tree.write_table("PETQC.csv", [{"RID": 9001, "LONIUID": raw.image_id, "PASS": 0}])
    (person,) = plan_cohort(tree.root).people
    assert person.t1.image_id == repeat.image_id
    assert "failed QC in PETQC.csv" in person.pet_absent_reason


@pytest.mark.parametrize(
    ("t1_day", "pet_day"),
    [
        ("5/2/2006", "5/20/2006"),
        ("02/05/2006", "20/05/2006"),
        ("02.05.06", "20.05.06"),
        ("05.02.2006", "5/20/2006"),
        ("2006-05-02 00:00:00", "2006/5/20"),
        ("2-May-06", "May 20, 2006"),
        ("38839", "38857"),
    ],
)
def test_collection_dates_as_spreadsheets_save_them(tmp_path, t1_day, pet_day):
    tree = AdniTree(tmp_path, "flat")
    tree.t1(A)
    tree.pet(A)
    for row, day in zip(tree.collection, (t1_day, pet_day), strict=True):
        row |= {"Acq Date": day, "Image Data ID": row["Image Data ID"][1:] + ".0"}
    tree.write_collection()
    (person,) = plan_cohort(tmp_path).people
    assert (person.t1_date, person.pet_date) == ("2006-05-02", "2006-05-20")


@pytest.mark.parametrize("layout", ["flat", "new"])
def test_an_ambiguous_date_stops_only_where_it_is_needed(tmp_path, layout):
    tree = AdniTree(tmp_path, layout)
    tree.t1(A)
    tree.collection[0]["Acq Date"] = "02/05/2006"
    tree.write_collection()
    if layout == "new":
        assert plan_cohort(tmp_path).people[0].t1_date == "2006-05-02"
    else:
        with pytest.raises(InputError, match="line 2, column Acq Date: '02/05/2006' could be"):
            plan_cohort(tmp_path)
