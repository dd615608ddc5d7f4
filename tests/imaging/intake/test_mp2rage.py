import numpy as np
import pytest

from aemvc.errors import ScanRejected
from aemvc.imaging.intake import read_t1
from tests.imaging.intake.scan_files import AFFINE, head, write_dicom, write_nifti

GRID = np.diag([2.5, 2.5, 2.5, 1])
RADIUS = np.linalg.norm(np.indices((64, 64, 64)) - 31.5, axis=0) / 28
# White matter, grey matter, fluid, bone and scalp.
LAYERS = np.digitize(RADIUS, [0.6, 0.78, 0.83, 0.9, 1])
WATER = np.array([1, 1, 1, 0, 1, 0])[LAYERS]
FIRST_INVERSION = np.array([0.3, -0.1, -0.8, 0, 0.5, 0])[LAYERS]


def noise(seed, sd):
    real, imaginary = np.random.default_rng(seed).normal(0, sd, (2, *RADIUS.shape))
    return real + 1j * imaginary


def uni(damping=0.0):
    """From -0.5 to 0.5. Denoising damps the ratio where there is little signal."""
    first, second = FIRST_INVERSION + noise(1, 0.02), WATER + noise(2, 0.02)
    power = abs(first) ** 2 + abs(second) ** 2
    return ((first.conj() * second).real - damping) / (power + 2 * damping)


def read(folder, voxels, name="t1.nii"):
    return read_t1([write_nifti(folder / name, voxels.astype(np.float32), GRID)])


@pytest.mark.parametrize(
    "voxels",
    [
        4095 * (uni() + 0.5),
        4095 * uni(),
        uni(),
        uni(0.05),
        np.pad(uni() + 0.5, 12),
        (uni() + 0.5) * (np.indices(RADIUS.shape)[1] < 50),
        (uni() + 0.5)[5:-5, 5:-5, 5:-5],
    ],
    ids=["scanner", "signed", "natural", "natural and denoised", "padded", "defaced", "cropped"],
)
def test_a_uni_image_is_refused_as_such(tmp_path, voxels):
    with pytest.raises(ScanRejected, match="MP2RAGE's UNI"):
        read(tmp_path, voxels)


@pytest.mark.parametrize("voxels", [uni(0.05) + 0.5, (uni() + 0.5) * abs(WATER + noise(2, 0.02))])
def test_what_the_refusal_advises_is_read(tmp_path, voxels):
    assert read(tmp_path, voxels, "MP2RAGE_UNI_times_INV2.nii").image.shape == RADIUS.shape


@pytest.mark.parametrize("sd", [0.02, 0.1, 0.3])
@pytest.mark.parametrize("crop", [slice(None), slice(13, -13)])
def test_a_noisy_or_cropped_t1_is_not_taken_for_one(tmp_path, sd, crop):
    voxels = abs(np.array([0.7, 0.5, 0.15, 0.05, 1, 0])[LAYERS] + noise(3, sd))[crop, crop, crop]
    assert read(tmp_path, voxels).image.shape == voxels.shape


def test_an_inversion_or_a_map_is_refused_by_its_name(tmp_path):
    dicom = write_dicom(
        tmp_path, head(), AFFINE, modality="MR", SeriesDescription="mp2rage_T1_Images"
    )
    for files in (dicom, [write_nifti(tmp_path / "sub-a_inv-2_MP2RAGE.nii")]):
        with pytest.raises(ScanRejected, match="inversion or T1 map"):
            read_t1(files)
