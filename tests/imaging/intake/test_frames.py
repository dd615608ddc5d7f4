import json

import nibabel as nib
import numpy as np
import pytest

from aemvc.errors import ScanRejected
from aemvc.imaging.intake import read_pet
from tests.imaging.intake.scan_files import (
    AFFINE,
    edit,
    head,
    reoriented,
    write_dicom,
    write_ecat,
    write_enhanced,
    write_nifti,
)


def consecutive(start, *durations):
    return list(zip(start + np.cumsum([0.0, *durations[:-1]]), durations, strict=True))


def numbered_frames(n_frames):
    """Frame k, counted from 1, is k times the head."""
    return head()[..., None] * np.arange(1, n_frames + 1, dtype=np.float32)


def numbers_kept(scan):
    return np.round(scan.image.dataobj.max(axis=(0, 1, 2)) / head().max(), 2).tolist()


def write_sidecar(path, frames_min, **fields):
    start_s, duration_s = (60.0 * np.array(frames_min)).T.tolist()
    path.write_text(json.dumps({"FrameTimesStart": start_s, "FrameDuration": duration_s} | fields))
    return path


def as_nifti(folder, frames_min, **fields):
    image = write_nifti(folder / "pet.nii.gz", numbered_frames(len(frames_min)))
    return [image, write_sidecar(folder / "pet.json", frames_min, **fields)]


def as_dicom(folder, frames_min, **tags):
    return write_dicom(
        folder, numbered_frames(len(frames_min)), AFFINE, frames_min=frames_min, **tags
    )


def as_enhanced(folder, frames_min, time_tag):
    return [write_enhanced(folder / "pet.dcm", as_dicom(folder, frames_min)[::-1], time_tag)]


WRITERS = {
    "nifti": lambda folder, frames: as_nifti(folder, frames, InjectionStart=0),
    "ecat": lambda folder, frames: [
        write_ecat(folder / "pet.v", numbered_frames(len(frames)), AFFINE, frames_min=frames)
    ],
    "dicom": as_dicom,
    "enhanced": lambda folder, frames: as_enhanced(folder, frames, "FrameAcquisitionDateTime"),
    "middles": lambda folder, frames: as_enhanced(folder, frames, "FrameReferenceDateTime"),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_dynamic_scan_keeps_30_to_60_minutes_at_each_frames_scale(tmp_path, kind):
    scan = read_pet(WRITERS[kind](tmp_path, consecutive(0, 0.5, 9.5, 20, 15, 15, 10)))
    assert numbers_kept(scan) == [4, 5]
    assert any("4 of its 6 frames lie outside 30 to 60" in note for note in scan.notes)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_scan_that_ends_too_early_is_rejected(tmp_path, kind):
    with pytest.raises(ScanRejected, match="runs from 2 to 22 minutes after the injection"):
        read_pet(WRITERS[kind](tmp_path, consecutive(2, 10, 10)))


@pytest.mark.parametrize(
    ("frames", "fields", "kept"),
    [
        (consecutive(33, *[5] * 6), {"InjectionStart": 0}, [1, 2, 3, 4, 5, 6]),
        (consecutive(0, *[5] * 6), {"InjectionStart": -1800}, [1, 2, 3, 4, 5, 6]),
        (consecutive(0, *[10] * 4), {"InjectionStart": -1200}, [2, 3, 4]),
        (consecutive(30, *[15] * 4), {"InjectionStart": 0}, [1, 2]),
        (consecutive(70, 5, 5), {"InjectionStart": 0}, [1, 2]),
        (consecutive(0, *[3] * 10), {}, list(range(1, 11))),
    ],
)
def test_times_count_from_the_injection(tmp_path, frames, fields, kept):
    assert numbers_kept(read_pet(as_nifti(tmp_path, frames, **fields))) == kept


@pytest.mark.parametrize("kind", ["nifti", "ecat", "dicom"])
def test_an_injection_at_the_very_start_is_believed_only_of_a_dynamic_scan(tmp_path, kind):
    scan = read_pet(WRITERS[kind](tmp_path, consecutive(0, 15, 15)))
    assert numbers_kept(scan) == [1, 2]
    assert "taken as not entered" in scan.notes[0]
    assert numbers_kept(read_pet(WRITERS[kind](tmp_path, consecutive(0, 30, 30)))) == [2]
    with pytest.raises(ScanRejected, match="runs from 0 to 21 minutes"):
        read_pet(WRITERS[kind](tmp_path, consecutive(0, 1, 20)))


def test_the_sum_of_an_early_dynamic_scan_is_rejected(tmp_path):
    sidecar = write_sidecar(tmp_path / "pet.json", consecutive(0, 1, 20), InjectionStart=0)
    with pytest.raises(ScanRejected, match="runs from 0 to 21 minutes"):
        read_pet([write_nifti(tmp_path / "pet.nii"), sidecar])


@pytest.mark.parametrize(
    ("tags", "offset_min"),
    [
        ({"AcquisitionTime": None, "SeriesTime": "101000"}, 0),
        ({"AcquisitionTime": None, "SeriesTime": "101000"}, 10),
        ({"AcquisitionTime": None, "SeriesTime": "095000"}, 20),
        ({"AcquisitionTime": None, "SeriesTime": "101000", "ActualFrameDuration": None}, 0),
        ({"AcquisitionTime": "101000"}, 10),
        ({"AcquisitionTime": "101000", "SeriesTime": "113000"}, 0),
    ],
)
def test_frames_are_timed_by_their_reference_time_alone(tmp_path, tags, offset_min):
    files = as_dicom(tmp_path, consecutive(10, 20, 20, 20), **tags)
    for number, path in enumerate(files):
        edit(path, FrameReferenceTime=60_000 * (offset_min + 20 * (number // head().shape[2])))
    assert "runs from 10 to 70 minutes" in read_pet(files).notes[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"FrameReferenceTime": [450, 1350, 2250, 3150], "InjectionStart": -900},
        {"ScanStart": 900, "InjectionStart": 0},
        {"FrameTimesStart": [900, 1800, 2700, 3600], "FrameDuration": None, "InjectionStart": 0},
        {"InjectionStart": 0, "TimeZero": "00:05:00", "RadiopharmaceuticalStartTime": "23:50:00"},
    ],
)
def test_a_sidecar_may_give_its_times_in_other_ways(tmp_path, fields):
    (tmp_path / "pet.json").write_text(json.dumps({"FrameDuration": [900] * 4} | fields))
    files = [write_nifti(tmp_path / "pet.nii", numbered_frames(4)), tmp_path / "pet.json"]
    assert numbers_kept(read_pet(files)) == [2, 3]


def test_the_advice_to_add_a_sidecar_works_for_dicom(tmp_path):
    frames = consecutive(0, *[10] * 7)
    files = as_enhanced(tmp_path, frames, None)
    with pytest.raises(ScanRejected, match="Add a JSON sidecar"):
        read_pet(files)
    files.append(write_sidecar(tmp_path / "pet.json", frames, InjectionStart=0))
    assert numbers_kept(read_pet(files)) == [4, 5, 6]


def test_a_sidecar_can_give_just_the_injection(tmp_path):
    files = as_dicom(tmp_path, consecutive(0, 30, 30), RadiopharmaceuticalInformationSequence=[])
    with pytest.raises(ScanRejected, match="Give InjectionStart"):
        read_pet(files)
    (tmp_path / "pet.json").write_text('{"InjectionStart": -1800}')
    assert numbers_kept(read_pet([*files, tmp_path / "pet.json"])) == [1]


def test_a_converters_sidecar_does_not_override_headers_that_know_more(tmp_path):
    sidecar = write_sidecar(tmp_path / "pet.json", consecutive(0, 30, 30), InjectionStart=0)
    assert numbers_kept(read_pet([*as_dicom(tmp_path, consecutive(30, 30, 30)), sidecar])) == [1]


def test_a_long_scan_without_an_injection_time_is_rejected(tmp_path):
    with pytest.raises(ScanRejected, match="does not record the time of injection"):
        read_pet(as_nifti(tmp_path, consecutive(0, *[10] * 6)))


def test_without_times_up_to_six_frames_are_kept(tmp_path):
    assert read_pet([write_nifti(tmp_path / "a.nii")]).image.shape == (*head().shape, 1)
    assert len(numbers_kept(read_pet([write_nifti(tmp_path / "a.nii", numbered_frames(6))]))) == 6
    with pytest.raises(ScanRejected, match="has 7 frames and no frame times"):
        read_pet([write_nifti(tmp_path / "a.nii", numbered_frames(7))])


def test_one_file_per_frame_each_with_its_own_scale_factor(tmp_path):
    for number in (1, 2, 3):
        image = nib.Nifti1Image(head().astype(np.int16), AFFINE)
        image.header.set_slope_inter(number, 0)
        nib.save(image, tmp_path / f"frame{number}.nii")
    (tmp_path / "notes.txt").write_text("not a frame")
    assert numbers_kept(read_pet(sorted(tmp_path.iterdir()))) == [1, 2, 3]

    for number, start in ((1, 15), (2, 30), (3, 45)):
        write_sidecar(tmp_path / f"frame{number}.json", [(start, 15)], InjectionStart=0)
    assert numbers_kept(read_pet(sorted(tmp_path.iterdir()))) == [2, 3]


def test_frames_that_mirror_each_other_are_not_stacked(tmp_path):
    files = [
        write_nifti(tmp_path / "1.nii"),
        write_nifti(tmp_path / "2.nii", *reoriented(head(), AFFINE, "LAS")),
    ]
    with pytest.raises(ScanRejected, match=r"2\.nii is not on the grid of 1\.nii"):
        read_pet(files)


def test_a_blank_frame_is_rejected(tmp_path):
    voxels = numbered_frames(3) * [1, 0, 1]
    with pytest.raises(ScanRejected, match="is blank in frame 2"):
        read_pet([write_nifti(tmp_path / "pet.nii", voxels)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "is not valid JSON"),
        ('{"TracerName": "AV45"}', "names the tracer 'AV45', not FDG"),
        ('{"FrameTimesStart": [0, 1, 2], "FrameDuration": 1}', "gives 3 frame starts"),
        ('{"FrameTimesStart": ["soon"]}', "has a FrameTimesStart that is not a number"),
    ],
)
def test_a_sidecar_that_cannot_be_right_rejects_the_scan(tmp_path, text, cause):
    (tmp_path / "pet.json").write_text(text)
    with pytest.raises(ScanRejected, match=rf"pet\.json {cause}"):
        read_pet([write_nifti(tmp_path / "pet.nii", numbered_frames(2)), tmp_path / "pet.json"])
