import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from aemvc.cohort import plan_cohort
from aemvc.cohort.resolution import cohort_resolution
from aemvc.errors import InputError
from aemvc.imaging.intake import read_pet, read_t1
from tests.cohort.adni_tree import (
    FDG_6MM,
    FDG_8MM,
    FDG_AVERAGED,
    FDG_RAW,
    MONTH_6,
    SCALED,
    AdniTree,
)
from tests.imaging.intake.scan_files import AFFINE, head, write_dicom, write_ecat

A, B, C = "999_S_9001", "999_S_9002", "999_S_9003"


def only_person(tree, **settings):
    (person,) = plan_cohort(tree.root, **settings).people
    return person


def reasons(plan):
    return "\n".join(f"{path} {reason}" for path, reason in plan.skipped)


@pytest.mark.parametrize("layout", ["new", "old", "flat"])
def test_one_row_with_the_best_scan_and_every_other_file_accounted_for(tmp_path, layout):
    tree = AdniTree(tmp_path / "in", layout)
    losers = [
        tree.t1(A, f"{SCALED}_2", series_id="S1"),
        tree.t1(A, "MPR; GradWarp; B1 Correction; Mask", series_id="S1"),
        tree.t1(A, "MP-RAGE", series_id="S1", suffix=".dcm", n_files=3),
        tree.t1(A, SCALED.replace("MPR", "MPR-R")),
        tree.t1(A, day=MONTH_6, visit="m06"),
        tree.pet(A, f"AV45 {FDG_8MM}", day="2006-05-02"),
        tree.pet(A, day="2006-07-01"),
        tree.pet(B),
    ]
    t1, pet = tree.t1(A, series_id="S1"), tree.pet(A, suffix=".dcm", n_files=4)
    tree.write_collection()
    (tree.root / "notes.pdf").touch()
    (tree.root / "._study.csv").write_bytes(b"\0\5")

    plan = plan_cohort(tree.root)

    (person,) = plan.people
    assert (person.t1.files(), len(person.pet.files())) == ([t1.path], 4)
    assert (person.t1.image_id, person.pet.image_id) == (t1.image_id, pet.image_id)
    assert (person.t1_date, person.pet_date, person.gap_days) == ("2006-05-02", "2006-05-20", 18)
    assert (person.diagnosis, person.age, person.sex, person.site) == ("MCI", 74, "F", "999")
    assert len(plan.skipped) == len(losers) + 1
    paths = " ".join(str(entry.path) for entry in plan.skipped)
    assert all(name in paths for name in ["notes.pdf", *(loser.image_id for loser in losers)])

    plan.write_cohort(tmp_path / "cohort.tsv")
    assert plan_cohort(tmp_path / "cohort.tsv").people == plan.people


def test_products_are_preferred_in_the_documented_order(tree):
    best_first = [
        SCALED,
        "MPR-R; ; N3; Scaled",
        f"{SCALED}_2",
        "MT1; N3m",
        "MPR; GradWarp; B1 Correction",
        "MPR; GradWarp",
        "MP-RAGE",
        "MP-RAGE REPEAT",
        "Accelerated Sag IR-FSPGR",
        "Accelerated Sagittal MPRAGE_ND",
    ]
    for description in reversed(best_first):
        product = tree.t1(A, description)
        assert only_person(tree).t1.image_id == product.image_id, description
    assert "Scaled_2" in only_person(tree, prefer_scaled_2=True).t1_description


@pytest.mark.parametrize(
    "description",
    [
        "MPR; ; Mask",
        "Hippocampal Mask",
        "Spatially Normalized, Masked and N3 corrected T1 image",
        "HarP 135 final release 2015",
        "Accelerated Sagittal MPRAGE_MPR_Tra",
        "Sagittal 3D FLAIR_MPR_Cor",
        "B1-Calibration Body",
        "Axial PD-T2 TSE",
    ],
)
def test_these_are_never_a_t1(tree, description):
    tree.t1(A, description)
    with pytest.raises(InputError, match=r"No T1 .* can be used(.|\n)*not a T1"):
        plan_cohort(tree.root)


def test_the_visit_comes_before_the_product(tree):
    raw, later = tree.t1(A, "MP-RAGE"), tree.t1(A, day=MONTH_6)
    assert only_person(tree).t1.image_id == raw.image_id
    assert only_person(tree, visit="latest").t1.image_id == later.image_id


@pytest.mark.parametrize(
    "description",
    [
        *(f"{word} {FDG_8MM}" for word in ("AV45", "AV45-Early", "FBB", "PIB", "AV1451", "NEW99")),
        "ADNI Brain PET: Raw",
        "ADNI Tau",
        "FDG early frames",
    ],
)
def test_another_or_an_unknown_tracer_leaves_the_pet_absent(tree, description):
    tree.t1(A)
    tree.pet(A, description)
    person = only_person(tree)
    assert person.pet is None
    assert person.pet_absent_reason.startswith("no usable FDG-PET")


def test_the_tracer_comes_from_the_series_or_the_header(tree):
    for subject in (A, B, C):
        tree.t1(subject)
    tree.pet(A, series_id="S5")
    tree.pet(A, "Brain_6x5", series_id="S5")
    write_ecat(tree.pet(B, "Brain_6x5", suffix=".v").path, head(), AFFINE)
    pet = tree.pet(C, "Brain_6x5", suffix=".dcm")
    write_dicom(pet.folder, head()[..., :2], AFFINE, name=pet.pattern)

    people = plan_cohort(tree.root, pet_level="raw").people

    assert [person.pet_level for person in people] == ["raw"] * 3


def test_a_description_and_metadata_that_disagree_are_reported(tree):
    tree.t1(A)
    tree.write_xml(tree.pet(A), {"Radiopharmaceutical": "18F-AV45"})
    assert "described as FDG, but its metadata says 18F-AV45" in only_person(tree).pet_absent_reason


@pytest.mark.parametrize("code", ["sc", "nv", "scmri", "v02", "4_sc", "1"])
def test_scans_are_paired_by_date_whatever_their_visit_code(tree, code):
    tree.t1(A, visit=code)
    tree.pet(A, "Dy1_[F-18]FDG_4i_16s", day="2006-04-22", visit="bl")
    tree.write_collection()
    person = only_person(tree)
    assert (person.gap_days, person.diagnosis) == (-10, "MCI")


def test_a_pet_outside_the_window_is_absent_with_its_gap(tree):
    tree.t1(A)
    tree.pet(A, day="2006-08-01")
    assert "91 days from the T1" in only_person(tree).pet_absent_reason
    assert only_person(tree, pet_window_days=91).gap_days == 91


@pytest.mark.parametrize(
    ("offered", "setting", "expected"),
    [
        ([[FDG_8MM, FDG_6MM], [FDG_6MM, FDG_8MM]], "auto", [("8mm", 0), ("8mm", 0)]),
        ([[FDG_8MM, FDG_6MM], [FDG_6MM]], "auto", [("6mm", 0), ("6mm", 0)]),
        ([[FDG_8MM], [FDG_6MM]], "auto", [("8mm", 0), ("6mm", 5.29)]),
        ([[FDG_8MM, FDG_AVERAGED], [FDG_AVERAGED]], "auto", [("averaged", 0), ("averaged", 0)]),
        ([[FDG_RAW], [FDG_AVERAGED]], "auto", [("raw", 0), ("averaged", 0)]),
        ([[FDG_8MM, FDG_RAW], [FDG_RAW, FDG_8MM]], "raw", [("raw", 0), ("raw", 0)]),
    ],
)
def test_the_cohort_has_one_pet_resolution(tree, offered, setting, expected):
    for subject, descriptions in zip((A, B), offered, strict=True):
        tree.t1(subject)
        for description in descriptions:
            tree.pet(subject, description)
    people = plan_cohort(tree.root, pet_level=setting).people
    assert [(person.pet_level, person.pet_smoothing_mm) for person in people] == expected
    assert not any(person.pet_excluded for person in people)
    level = expected[0][0]
    assert cohort_resolution(people) == (level if level.endswith("mm") else "native")
    assert cohort_resolution([people[0], replace(people[1], pet_level=None)]) is None


def test_a_pet_at_another_resolution_is_excluded_and_not_absent(tree):
    for subject, description in ((A, FDG_8MM), (B, FDG_RAW)):
        tree.t1(subject)
        tree.pet(subject, description)
    plan = plan_cohort(tree.root)
    assert [person.pet_excluded for person in plan.people] == [False, True]
    assert plan.people[1].exclude_reason == "the PET is at level raw, and the cohort at 8mm"
    assert B in plan.summary()


def test_interfile_is_planned_so_that_it_fails_as_unsupported(tree):
    tree.t1(A)
    voxels = tree.pet(A, FDG_RAW, suffix=".i").path
    Path(f"{voxels}.hdr").touch()
    assert [file.suffix for file in only_person(tree).pet.files()] == [".i", ".hdr"]


def test_dicom_in_one_flat_folder_is_dated_from_its_headers_and_read(tmp_path):
    tree = AdniTree(tmp_path, "flat")
    t1, pet = tree.t1(A, "MPRAGE", suffix=".dcm"), tree.pet(A, suffix=".dcm")
    write_dicom(tmp_path, head(), AFFINE, modality="MR", name=t1.pattern, MagneticFieldStrength=3)
    write_dicom(tmp_path, head(), AFFINE, name=pet.pattern)

    person = only_person(tree)

    assert (person.t1_date, person.gap_days, person.field_strength) == ("2006-05-02", 0, 3)
    assert read_t1(person.t1.files()).image.shape == head().shape
    assert read_pet(person.pet.files()).image.shape == (*head().shape, 1)


def test_the_stamp_in_a_file_name_is_never_taken_for_a_date(tmp_path):
    tree = AdniTree(tmp_path, "flat")
    tree.t1(A)
    tree.pet(A)
    plan = plan_cohort(tree.root)
    assert (plan.people[0].t1_date, plan.people[0].pet) == (None, None)
    assert "A PET was found and not paired" in plan.summary()


@pytest.mark.parametrize("prefix", ["", f"ADNI_{A}_MR_slice_"])
def test_ids_fall_back_on_the_folders(tree, prefix):
    t1 = tree.t1(A, "MPRAGE", suffix=".dcm", n_files=2)
    for number, file in enumerate(sorted(t1.folder.iterdir())):
        file.rename(file.with_name(f"{prefix}{number}.dcm"))
    person = only_person(tree)
    assert (person.subject, person.t1.image_id, len(person.t1.files())) == (A, t1.image_id, 2)


def test_merged_zips_and_second_copies_give_each_image_once(tree):
    t1, pet = tree.t1(A), tree.pet(A, suffix=".dcm", n_files=3)
    before = only_person(tree)
    shutil.copytree(tree.root / "ADNI" / A, tree.root / "ADNI" / "ADNI" / A)
    shutil.copy(t1.path, t1.path.with_stem(f"{t1.path.stem} (1)"))
    (tree.root / "loop").symlink_to(tree.root)
    pet.path.unlink()

    plan = plan_cohort(tree.root)

    (person,) = plan.people
    assert replace(person, pet=before.pet) == before
    assert len(person.pet.files()) == 3
    assert reasons(plan).count("copy") == 3


def test_a_series_split_between_two_folders_is_never_half_read(tree):
    tree.t1(A)
    pet = tree.pet(A, n_files=6)
    (tree.root / "zip2").mkdir()
    shutil.move(pet.path, tree.root / "zip2")
    plan = plan_cohort(tree.root)
    assert plan.people[0].pet is None
    assert "spread over several folders" in plan.people[0].pet_absent_reason
    assert f"spread over several folders: {pet.image_id}" in plan.summary()


def test_phantoms_and_dod_scans_are_skipped_visibly(tree):
    tree.t1(A)
    tree.t1("999_P_0001")
    dod = tree.t1(B).path
    dod.rename(dod.with_name(dod.name.replace("ADNI_", "ADNIDOD_")))
    plan = plan_cohort(tree.root)
    assert [person.subject for person in plan.people] == [A]
    assert reasons(plan).count("a phantom, a volunteer or an ADNI-DOD scan") == 2


def test_results_inside_the_download_do_not_change_the_plan(tree):
    tree.t1(A)
    plan = plan_cohort(tree.root)
    (tree.root / "results").mkdir()
    plan.write_cohort(tree.root / "results" / "cohort.tsv")
    plan.write_skipped(tree.root / "results" / "skipped.tsv")
    assert plan_cohort(tree.root) == plan


def test_a_root_one_level_off_says_what_was_found(tree):
    tree.t1(A)
    table = tree.write_collection()
    assert plan_cohort(tree.root.parent).people[0].diagnosis == "MCI"
    assert f"the folder above has {table.name}" in plan_cohort(tree.root / "ADNI").summary()
    assert plan_cohort(tree.root / "ADNI", tables=[str(table)]).people[0].diagnosis == "MCI"


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("download.zip", "Unpack the zip"),
        ("sheet.csv", "give the file itself"),
        ("scan.nii", "write a sample sheet"),
    ],
)
def test_a_folder_without_a_cohort_says_what_it_holds(tmp_path, name, advice):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match=f"It holds {name}.*{advice}"):
        plan_cohort(tmp_path)
