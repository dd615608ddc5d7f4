import shutil

import dcm2niix
import nibabel as nib
import numpy as np
import pydicom
import pytest
from nibabel import ecat
from nibabel.eulerangles import euler2mat
from pydicom import uid

from aemvc.errors import ScanRejected
from aemvc.imaging.intake import read_pet, read_t1
from tests.imaging.intake.scan_files import (
    AFFINE,
    MARKER_MM,
    brightest_mm,
    edit,
    head,
    reoriented,
    write_dicom,
    write_ecat,
    write_enhanced,
    write_nifti,
)


@pytest.fixture(scope="module")
def written_series(tmp_path_factory):
    return write_dicom(tmp_path_factory.mktemp("series"), *reoriented(head(), AFFINE, "LPS"))


@pytest.fixture
def series(written_series, tmp_path):
    """An axial PET that a test may damage."""
    return [tmp_path / shutil.copy(path, tmp_path) for path in written_series]


def in_ras(scan):
    return np.squeeze(nib.as_closest_canonical(scan.image).dataobj)


def test_dicom_sides_follow_the_standard(series):
    # With this orientation, columns run to the patient's left and rows to the back.
    header = pydicom.dcmread(series[16])
    assert header.ImageOrientationPatient == [1, 0, 0, 0, 1, 0]
    assert header.ImagePositionPatient == [-58, -70, 12]
    assert np.unravel_index(header.pixel_array.argmax(), (36, 30)) == (11, 23)

    scan = read_pet(series)

    np.testing.assert_allclose(brightest_mm(scan.image), [58 - 23 * 4, 70 - 11 * 4, 12], atol=1e-3)
    np.testing.assert_allclose(in_ras(scan), head(), atol=0.02)


@pytest.mark.parametrize("codes", ["PIR", "PIL", "LIP", "RAI"])
def test_a_tilted_dicom_t1_in_any_plane_and_file_order(tmp_path, codes):
    voxels, affine = reoriented(head(), AFFINE, codes)
    tilt = nib.affines.from_matvec(euler2mat(0.1, -0.2, 0.15))
    files = write_dicom(tmp_path / "a b, [é]", voxels, tilt @ affine, modality="MR")

    scan = read_t1(files[1::2] + files[::2])

    expected = nib.affines.apply_affine(tilt, MARKER_MM)
    np.testing.assert_allclose(brightest_mm(scan.image), expected, atol=0.01)
    np.testing.assert_array_equal(in_ras(scan), head())


def test_copied_slices_and_stray_files_change_nothing(series, tmp_path):
    shutil.copy(series[3], tmp_path / "copy")
    (tmp_path / "README").write_text("scanned on a Tuesday")
    (tmp_path / "manifest.json").write_text("[]")
    scan = read_pet(sorted(tmp_path.iterdir()))
    np.testing.assert_allclose(in_ras(scan), head(), atol=0.02)


def test_slices_missing_at_the_end_are_noted(series):
    assert read_pet(series[:-2]).notes == ["The series has 26 slices, and its header says 28."]


def copy_of(path, name, *, without=(), **tags):
    header = pydicom.dcmread(path)
    header.update({"SOPInstanceUID": uid.generate_uid()} | tags)
    for keyword in without:
        delattr(header, keyword)
    header.save_as(path.with_name(name), enforce_file_format=True)
    return path.with_name(name)


SAGITTAL = [0, 1, 0, 0, 0, -1]
NO_IMAGE = ("PixelData", "Rows", "Columns", "BitsAllocated")


@pytest.mark.parametrize(
    "tags",
    [
        {"without": NO_IMAGE, "SOPClassUID": uid.RawDataStorage},
        {"without": NO_IMAGE, "SOPClassUID": "1.3.46.670589.11.0.0.12.2"},
        {"without": NO_IMAGE, "Modality": "PR", "SeriesInstanceUID": "1.2"},
        {"ImageOrientationPatient": SAGITTAL},
        {"ImageType": ["DERIVED", "SECONDARY"]},
        {"without": ["ImageOrientationPatient"], "Rows": 9, "Modality": "OT"},
        {"ImageOrientationPatient": SAGITTAL, "SeriesInstanceUID": "1.2", "Modality": "CT"},
    ],
)
def test_objects_that_are_no_slices_are_passed_over(series, tags):
    first, last = (copy_of(series[3], name, **tags) for name in ("A", "Z"))
    scan = read_pet([first, *series, last])
    np.testing.assert_allclose(in_ras(scan), head(), atol=0.02)
    assert scan.notes == ["Files passed over as no slices of the scan: A, Z."]


def test_a_second_scan_is_not_taken_for_pictures(series, tmp_path):
    other = write_dicom(tmp_path, *reoriented(head(), AFFINE, "PIL"), name="other{n}.dcm")
    with pytest.raises(ScanRejected, match="holds 2 DICOM series"):
        read_pet(series + other)


def test_a_last_slice_that_is_cut_anywhere_in_its_header_is_never_lost_in_silence(series):
    whole = series[-1].read_bytes()
    for size in range(140, len(whole) - 2 * 30 * 36, 53):
        series[-1].write_bytes(whole[:size])
        try:
            told = " ".join(read_pet(series[-22:]).notes)
        except ScanRejected as rejection:
            told = str(rejection)
        assert series[-1].name in told


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless])
def test_an_enhanced_pet_reads_as_its_classic_slices(series, tmp_path, syntax):
    path = write_enhanced(tmp_path / "enhanced.dcm", series[1::2] + series[::2])
    if syntax.is_compressed:
        header = pydicom.dcmread(path)
        header.compress(syntax)
        header.save_as(path)
    enhanced, classic = read_pet([path]).image, read_pet(series).image
    np.testing.assert_array_equal(enhanced.dataobj, classic.dataobj)
    np.testing.assert_allclose(enhanced.affine, classic.affine)


@pytest.mark.parametrize("scaled_as", ["MR", "PT"])
def test_an_enhanced_t1_is_read_with_one_scale_or_one_for_each_plane(tmp_path, scaled_as):
    slices = write_dicom(tmp_path, head(), AFFINE, modality=scaled_as)
    path = write_enhanced(tmp_path / "enhanced.dcm", slices)
    edit(path, Modality="MR", SOPClassUID=uid.EnhancedMRImageStorage)
    np.testing.assert_allclose(brightest_mm(read_t1([path]).image), MARKER_MM, atol=0.01)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda files: files.pop(9), "missing or uneven slices"),
        (lambda files: files.__delitem__(slice(1, None)), "a single DICOM slice"),
        (lambda files: files[4].write_bytes(files[4].read_bytes()[:-9]), r"5\.dcm is cut short"),
        (lambda files: files[4].write_bytes(files[4].read_bytes()[:400]), r"5\.dcm .*cut short"),
        (lambda files: files[4].write_bytes(b"<html>"), r"5\.dcm is a web page"),
        (lambda files: edit(files[4], SeriesInstanceUID="1.2"), "holds 2 DICOM series"),
        (lambda files: edit(files[4], ImageOrientationPatient=None), "records no orientation"),
        (lambda files: edit(files[4], Rows=60000, Columns=60000), "fewer pixels than its header"),
        (lambda files: files.append(write_nifti(files[0].with_suffix(".nii"))), "holds both"),
    ],
)
def test_a_damaged_series_is_rejected(series, damage, cause):
    damage(series)
    with pytest.raises(ScanRejected, match=cause):
        read_pet(series)


def test_a_header_that_names_another_kind_of_scan_is_believed(series, tmp_path):
    with pytest.raises(ScanRejected, match="modality PT, not a T1"):
        read_t1(series)
    with pytest.raises(ScanRejected, match="modality MR, not a PET"):
        read_pet(write_dicom(tmp_path / "mri", head(), AFFINE, modality="MR"))
    with pytest.raises(ScanRejected, match="tracer 'Florbetapir'"):
        read_pet(write_dicom(tmp_path / "amyloid", head(), AFFINE, tracer="Florbetapir"))
    with pytest.raises(ScanRejected, match="holds a PET and not a T1"):
        read_t1([write_ecat(tmp_path / "pet.v", head(), AFFINE)])
    with pytest.raises(ScanRejected, match="tracer 'PIB'"):
        read_pet([write_ecat(tmp_path / "pet.v", head(), AFFINE, tracer="PIB")])


def test_a_rejection_names_the_series_and_no_temporary_file(tmp_path):
    with pytest.raises(ScanRejected) as rejection:
        read_pet(write_dicom(tmp_path, head()[..., 10:14], AFFINE))
    assert str(rejection.value).startswith(f"{tmp_path} has a field of view")


def test_a_killed_converter_is_not_blamed_on_the_scan(series, tmp_path, monkeypatch):
    killed = tmp_path / "killed"
    killed.write_text("#!/bin/sh\nkill -9 $$\n")
    killed.chmod(0o755)
    monkeypatch.setattr(dcm2niix, "bin", str(killed))
    with pytest.raises(RuntimeError, match="status -9"):
        read_pet(series)


def test_a_full_disk_is_not_blamed_on_the_scan(series, monkeypatch):
    full = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    with pytest.raises(OSError, match="No space left"):
        read_pet(series)


def test_ecat_sides_agree_with_nibabels_reader(tmp_path):
    path = write_ecat(tmp_path / "pet.v", head(), AFFINE)
    reference = ecat.load(path)

    scan = read_pet([path])

    assert nib.aff2axcodes(reference.affine) == ("R", "A", "S")
    np.testing.assert_allclose(in_ras(scan), reference.get_frame(0), rtol=1e-5)
    np.testing.assert_allclose(brightest_mm(scan.image), MARKER_MM, atol=1)


@pytest.mark.parametrize("code", [0, 2, 8])
def test_ecat_in_any_other_position_needs_a_stated_orientation(tmp_path, code):
    files = [write_ecat(tmp_path / "pet.v", head(), AFFINE, patient_orientation=code)]
    with pytest.raises(ScanRejected, match="set pet_orientation"):
        read_pet(files)
    scan = read_pet(files, orientation="LPI")
    np.testing.assert_allclose(brightest_mm(scan.image), MARKER_MM, atol=1)


def test_ecat_that_is_cut_short_is_rejected(tmp_path):
    path = write_ecat(tmp_path / "pet.v", head(), AFFINE)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(ScanRejected, match=r"pet\.v is cut short"):
        read_pet([path])
