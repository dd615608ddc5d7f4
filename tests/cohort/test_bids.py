import pytest

from aemvc.cohort import plan_cohort
from aemvc.errors import InputError
from tests.cohort.bids_tree import scan, write

CLINICA = "sub-ADNI999S9001"


def test_clinicas_output(root, tmp_path):
    t1 = scan(root, f"{CLINICA}_ses-M000_T1w")
    pet = scan(root, f"{CLINICA}_ses-M000_trc-18FFDG_rec-coregiso_pet")
    others = [
        scan(root, f"{CLINICA}_ses-M000_trc-18FFDG_rec-coregavg_pet"),
        scan(root, f"{CLINICA}_ses-M000_trc-18FAV45_pet"),
        scan(root, f"{CLINICA}_ses-M000_FLAIR"),
        scan(root, f"{CLINICA}_ses-M024_T1w"),
        write(root, "conversion_info/v0/t1_paths.tsv").parents[1],
    ]
    write(
        root,
        "participants.tsv",
        f"participant_id,sex,age_bl,site,original_study,diagnosis_sc\n{CLINICA},F,74,999,ADNI1,LMCI",
    )
    write(
        root,
        f"{CLINICA}/{CLINICA}_sessions.tsv",
        "session_id,examination_date,age,diagnosis\n"
        "ses-M000,2006-05-20,74.3,MCI\nses-M024,2008-05-25,76.3,AD",
    )
    write(root, f"{CLINICA}/ses-M000/x_scans.tsv", f"filename,mri_field\nanat/{t1.name},1.5")

    plan = plan_cohort(root)

    (first,) = plan.people
    assert (first.subject, first.t1.path, first.pet.path) == (CLINICA, t1, pet)
    assert (first.diagnosis, first.mci_subtype, first.age, first.sex) == ("MCI", "LMCI", 74.3, "F")
    assert (first.field_strength, first.phase, first.pet_level) == (1.5, "ADNI1", "8mm")
    assert {entry.path for entry in plan.skipped} == set(others)
    plan.write_cohort(tmp_path / "cohort.tsv")
    assert plan_cohort(tmp_path / "cohort.tsv").people == plan.people

    (last,) = plan_cohort(root, visit="latest").people
    assert (last.diagnosis, last.label_source) == ("AD", "sessions.tsv ses-M024: AD")
    assert "736 days from the T1" in last.pet_absent_reason


def test_undated_sessions_sort_as_numbers_and_pair_within_themselves(root):
    scan(root, "sub-01_ses-M120_T1w")
    t1 = scan(root, "sub-01_ses-M24_T1w")
    pet = scan(root, "sub-01_ses-M24_task-rest_acq-fdg_pet")
    scan(root, "sub-02_ses-mri_T1w")
    scan(root, "sub-02_ses-pet_trc-FDG_pet")
    write(root, "participants.tsv", "participant_id,diagnosis_sc\nsub-01,CN")

    one, two = plan_cohort(root).people

    assert (one.t1.path, one.pet.path, one.diagnosis) == (t1, pet, None)
    assert "a date is unknown" in two.pet_absent_reason


def test_dated_scans_pair_across_sessions(root):
    for session, name, day in (
        ("a", "T1w", "09-01"),
        ("b", "T1w", "01-10"),
        ("c", "trc-FDG_pet", "01-20"),
    ):
        path = scan(root, f"sub-01_ses-{session}_{name}")
        table = f"filename,acq_time\n{path.parent.name}/{path.name},2020-{day}T10:00:00"
        write(root, f"sub-01/ses-{session}/sub-01_ses-{session}_scans.tsv", table)
    (person,) = plan_cohort(root).people
    assert (person.t1_date, person.gap_days) == ("2020-01-10", 10)


def test_a_plain_dataset_with_inherited_sidecars(root):
    t1, pet = scan(root, "sub-01_run-1_T1w"), scan(root, "sub-01_pet")
    for name in ("run-2_T1w", "ce-gad_T1w", "rec-nacstat_pet"):
        scan(root, f"sub-01_{name}")
    general = write(root, "pet.json", {"TracerName": "FDG"})
    own = write(root, "sub-01/pet/sub-01_pet.json", {"InjectionStart": 0})
    write(root, "trc-PIB_pet.json", {"TracerName": "PIB"})
    write(root, "T1w.json", {"MagneticFieldStrength": 3})
    write(root, "participants.tsv", "participant_id,group,age\n01,control,89+")

    (person,) = plan_cohort(root).people

    assert (person.t1.path, person.pet.files()) == (t1, [pet, general, own])
    assert (person.diagnosis, person.age, person.field_strength) == ("CN", 89, 3)


@pytest.mark.parametrize(
    ("name", "sidecar", "reason"),
    [
        ("sub-01_pet", {}, "tracer is not named"),
        ("sub-01_trc-18FAV1451_pet", {}, "tracer 18FAV1451"),
        ("sub-01_trc-FDG_pet", {"TracerName": "PIB"}, "tracer FDG or PIB"),
    ],
)
def test_only_a_pet_known_to_be_fdg_is_used(root, name, sidecar, reason):
    scan(root, "sub-01_T1w")
    scan(root, name)
    write(root, f"sub-01/pet/{name}.json", sidecar)
    assert reason in plan_cohort(root).people[0].pet_absent_reason


def test_a_pet_in_another_format_is_not_reported_as_absent(root):
    scan(root, "sub-01_T1w")
    pet = write(root, "sub-01/pet/sub-01_trc-FDG_pet.v")
    assert plan_cohort(root).people[0].pet.path == pet


def test_participants_that_do_not_match_are_reported(root):
    scan(root, "sub-01_T1w")
    write(root, "participants.tsv", "participant_id,diagnosis\nsub-1,CN")
    assert "lists sub-1, and has no row for sub-01" in plan_cohort(root).summary()
    write(root, "participants.tsv", "participant_id,diagnosis\nsub-01,CN\nsub-01,AD")
    with pytest.raises(InputError, match="lines 2 and 3: sub-01 is listed twice"):
        plan_cohort(root)


@pytest.mark.parametrize("off", ["..", "sub-01"])
def test_a_root_one_level_off_names_the_right_one(root, off):
    scan(root, "sub-01_T1w")
    with pytest.raises(InputError, match=f"A BIDS dataset starts at {root}:"):
        plan_cohort(root / off)
