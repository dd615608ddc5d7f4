import nibabel as nib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nibabel.eulerangles import euler2mat

from aemvc.errors import InputError, ScanRejected
from aemvc.imaging.intake import read_t1
from tests.imaging.intake.scan_files import (
    AFFINE,
    MARKER_MM,
    brightest_mm,
    head,
    reoriented,
    write_nifti,
)

MIRRORED = np.diag([-1.0, 1, 1, 1]) @ AFFINE
axis_codes = (
    st.tuples(*map(st.sampled_from, ("LR", "PA", "IS"))).flatmap(st.permutations).map("".join)
)


def with_forms(path, qform, sform, *, sform_code=1, voxels=None):
    image = nib.Nifti1Image(head() if voxels is None else voxels, None)
    image.header.set_zooms(nib.affines.voxel_sizes(AFFINE))
    image.set_qform(qform, code=0 if qform is None else 1)
    image.set_sform(sform, code=0 if sform is None else sform_code)
    nib.save(nib.Nifti1Image(image.dataobj, None, image.header), path)
    return [path]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    codes=axis_codes,
    angles=st.tuples(*[st.floats(-0.55, 0.55)] * 3),
    origin=st.tuples(*[st.floats(-300, 300)] * 3),
    form=st.sampled_from(["qform", "sform", "both"]),
)
def test_any_axis_order_tilt_and_origin_keeps_grid_and_place(
    tmp_path_factory, codes, angles, origin, form
):
    voxels, affine = reoriented(head(), AFFINE, codes)
    pose = nib.affines.from_matvec(euler2mat(*angles), origin)
    qform, sform = (None if form == other else pose @ affine for other in ("sform", "qform"))
    path = tmp_path_factory.getbasetemp() / "posed.nii"

    scan = read_t1(with_forms(path, qform, sform, voxels=voxels))

    np.testing.assert_array_equal(scan.image.dataobj, voxels)
    expected = nib.affines.apply_affine(pose, MARKER_MM)
    np.testing.assert_allclose(brightest_mm(scan.image), expected, atol=0.2)
    np.testing.assert_allclose(scan.image.get_qform(), scan.image.get_sform(), atol=0.01)


def test_a_tiny_shear_is_removed_about_the_centre_and_noted(tmp_path):
    sheared = AFFINE.copy()
    sheared[0, 1] = 4e-3

    scan = read_t1([write_nifti(tmp_path / "t1.nii", affine=sheared)])

    gram = scan.image.affine[:3, :3].T @ scan.image.affine[:3, :3]
    np.testing.assert_allclose(gram, np.diag([16, 16, 20.25]), atol=1e-4)
    centre = [14.5, 17.5, 13.5, 1]
    np.testing.assert_allclose(scan.image.affine @ centre, sheared @ centre, atol=1e-4)
    assert scan.notes == ["A shear of 0.001 in the header was removed."]


def test_a_large_shear_is_rejected(tmp_path):
    sheared = AFFINE.copy()
    sheared[0, 1] = 0.5
    with pytest.raises(ScanRejected, match=r"shear of 0\.12"):
        read_t1([write_nifti(tmp_path / "t1.nii", affine=sheared)])


def test_mirrored_forms_need_a_stated_orientation_that_is_one_of_them(tmp_path):
    files = with_forms(tmp_path / "t1.nii", AFFINE, MIRRORED)

    with pytest.raises(ScanRejected, match=r"mirror images \(RAS and LAS\).*t1_orientation"):
        read_t1(files)
    with pytest.raises(ScanRejected, match="neither is the LPS"):
        read_t1(files, orientation="LPS")
    assert brightest_mm(read_t1(files, orientation="RAS").image)[0] == -34
    assert brightest_mm(read_t1(files, orientation="LAS").image)[0] == 34


@pytest.mark.parametrize("name", ["no_codes.nii", "analyze.hdr"])
@pytest.mark.parametrize("codes", ["LAS", "PSR"])
def test_an_unrecorded_orientation_is_never_guessed(tmp_path, name, codes):
    voxels, affine = reoriented(head(), AFFINE, codes)
    image = (nib.AnalyzeImage if name.endswith("hdr") else nib.Nifti1Image)(voxels, None)
    image.header.set_zooms(nib.affines.voxel_sizes(affine))
    image.to_filename(tmp_path / name)

    with pytest.raises(ScanRejected, match="records no orientation"):
        read_t1([tmp_path / name])
    scan = read_t1([tmp_path / name], orientation=codes)
    np.testing.assert_allclose(brightest_mm(scan.image), MARKER_MM, atol=1)
    assert f"read as {codes}" in scan.notes[0]


def test_a_stated_orientation_never_overrides_a_sound_header(tmp_path):
    scan = read_t1([write_nifti(tmp_path / "t1.nii")], orientation="LAS")
    np.testing.assert_allclose(brightest_mm(scan.image), MARKER_MM)


def test_impossible_axis_codes_are_a_fault_of_the_config(tmp_path):
    with pytest.raises(InputError, match="t1_orientation is 'LRS'"):
        read_t1(with_forms(tmp_path / "t1.nii", None, None), orientation="LRS")


def test_a_shifted_sform_wins_over_the_qform(tmp_path):
    shifted = nib.affines.from_matvec(np.eye(3), [20, 0, 0]) @ AFFINE
    scan = read_t1(with_forms(tmp_path / "t1.nii", AFFINE, shifted))
    np.testing.assert_allclose(scan.image.affine, shifted)
    assert "sform was used" in scan.notes[0]


def test_an_sform_that_rescales_the_head_is_not_used_for_volumes(tmp_path):
    to_template = np.diag([1.1, 1.05, 1.1, 1]) @ AFFINE

    scan = read_t1(with_forms(tmp_path / "t1.nii", AFFINE, to_template, sform_code=4))
    np.testing.assert_allclose(scan.image.affine, AFFINE)
    with pytest.raises(ScanRejected, match="one voxel size in its qform and another"):
        read_t1(with_forms(tmp_path / "t1.nii", AFFINE, to_template, sform_code=1))


def test_metres_become_millimetres(tmp_path):
    image = nib.Nifti1Image(head(), np.diag([1e-3, 1e-3, 1e-3, 1]) @ AFFINE)
    image.header.set_xyzt_units("meter")
    nib.save(image, tmp_path / "t1.nii")
    np.testing.assert_allclose(read_t1([tmp_path / "t1.nii"]).image.affine, AFFINE, atol=1e-4)
