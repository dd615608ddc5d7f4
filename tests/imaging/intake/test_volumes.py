import errno
import gzip
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aemvc.errors import ScanRejected
from aemvc.imaging.intake import Cleaned, limits, read_pet, read_t1
from tests.imaging.intake.scan_files import AFFINE, head, write_ecat, write_nifti


def big_endian():
    return nib.Nifti1Image(head(), AFFINE, nib.Nifti1Header(endianness=">"))


def scaled_integers():
    image = nib.Nifti1Image(((head() + 10) * 2).astype(np.int16), AFFINE)
    image.header.set_slope_inter(0.5, -10)
    return image


def with_extension():
    image = nib.Nifti1Image(head(), AFFINE)
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"x" * 999))
    return image


FORMS = {
    "plain.nii.gz": lambda: nib.Nifti1Image(head(), AFFINE),
    "big_endian.nii": big_endian,
    "scaled.nii.gz": scaled_integers,
    "extension.nii": with_extension,
    "double.nii": lambda: nib.Nifti1Image(head().astype(float), AFFINE),
    "fourth_axis.nii": lambda: nib.Nifti1Image(head()[..., None], AFFINE),
    "two.nii": lambda: nib.Nifti2Image(head(), AFFINE),
    "pair.hdr": lambda: nib.Nifti1Pair(head(), AFFINE),
    "two_pair.hdr": lambda: nib.Nifti2Pair(head(), AFFINE),
    "freesurfer.mgz": lambda: nib.MGHImage(head(), AFFINE),
    'it\'s a "scan", [é] {1}.nii': lambda: nib.Nifti1Image(head(), AFFINE),
}


def header_claiming(shape, dtype=np.float32, voxel_mm=0.5):
    header = nib.Nifti1Header()
    header.set_data_shape(shape)
    header.set_data_dtype(dtype)
    header.set_sform(np.diag([voxel_mm] * 3 + [1]), code=1)
    header["vox_offset"] = 352
    return header.binaryblock + bytes(4)


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_image(tmp_path, name):
    FORMS[name]().to_filename(tmp_path / name)

    scan = read_t1(sorted(tmp_path.iterdir()))

    np.testing.assert_array_equal(scan.image.dataobj, head())
    np.testing.assert_allclose(scan.image.affine, AFFINE)
    assert scan.image.get_data_dtype() == np.float32
    assert (scan.notes, scan.cleaned) == ([], Cleaned())


def test_compression_is_told_from_the_content(tmp_path):
    unpacked = write_nifti(tmp_path / "t1.nii").rename(tmp_path / "t1.nii.gz")
    np.testing.assert_array_equal(read_t1([unpacked]).image.dataobj, head())


def flip_a_voxel(data):
    stored = bytearray(gzip.compress(data, compresslevel=0))
    stored[len(stored) // 2] ^= 1
    return stored


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-1], "is cut short"),
        (lambda data: data[:100], "is cut short"),
        (lambda data: gzip.compress(data)[:-4], "is cut short"),
        (lambda data: gzip.compress(data[:-1]), "is cut short"),
        (flip_a_voxel, r"is corrupt \(CRC"),
        (lambda data: b"", "is empty"),
        (lambda data: b"<!DOCTYPE html><html>Sign in</html>", "is a web page"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1", "is a Git LFS"),
        (lambda data: b"PK\x03\x04" + data, "is a zip archive"),
        (lambda data: b"some text", "is not a NIfTI"),
    ],
)
def test_a_damaged_file_is_rejected_by_name_and_cause(tmp_path, damage, cause):
    path = write_nifti(tmp_path / "t1.nii")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ScanRejected, match=rf"t1\.nii {cause}"):
        read_t1([path])


def test_missing_files_are_rejected(tmp_path):
    with pytest.raises(ScanRejected, match=r"gone\.nii does not exist"):
        read_t1([tmp_path / "gone.nii"])
    with pytest.raises(ScanRejected, match="a folder that holds no file"):
        read_t1([tmp_path])
    nib.Nifti1Pair(head(), AFFINE).to_filename(tmp_path / "pair.hdr")
    with pytest.raises(ScanRejected, match=r"has no \.hdr file"):
        read_t1([tmp_path / "pair.img"])
    (tmp_path / "pair.img").unlink()
    with pytest.raises(ScanRejected, match=r"pair\.img, are missing"):
        read_t1([tmp_path / "pair.hdr"])


def test_interfile_is_rejected_as_unsupported(tmp_path):
    (tmp_path / "pet.i").write_bytes(head().tobytes())
    (tmp_path / "pet.i.hdr").write_text("!INTERFILE\nname of data file := pet.i\n")
    with pytest.raises(ScanRejected, match="HRRT Interfile, which is not supported"):
        read_pet(sorted(tmp_path.iterdir()))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    name=st.sampled_from(["a.nii", "two.nii", "a.mgh", "a.v"]),
    edits=st.dictionaries(st.integers(0, 1100), st.binary(min_size=1, max_size=4), max_size=12),
)
def test_a_corrupt_header_is_read_or_rejected_and_never_crashes(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / name
    if name == "a.v":
        write_ecat(path, head(), AFFINE)
    else:
        kind = {"a.nii": nib.Nifti1Image, "two.nii": nib.Nifti2Image, "a.mgh": nib.MGHImage}[name]
        kind(head(), AFFINE).to_filename(path)
    data = bytearray(path.read_bytes())
    for place, new in edits.items():
        place %= {"a.nii": 348, "two.nii": 540, "a.mgh": 90, "a.v": 1100}[name]
        data[place : place + len(new)] = new
    path.write_bytes(data)

    with suppress(ScanRejected):
        image = read_pet([path], orientation="LAS").image
        assert np.isfinite(image.affine).all()
        assert np.isfinite(image.dataobj).all()


@pytest.mark.parametrize("fault", [MemoryError(), OSError(errno.EIO, "Input/output error")])
def test_a_fault_of_the_machine_is_not_blamed_on_the_scan(tmp_path, monkeypatch, fault):
    def fail(*_):
        raise fault

    path = write_nifti(tmp_path / "t1.nii.gz")
    monkeypatch.setattr(gzip.GzipFile, "read", fail)
    with pytest.raises(type(fault)):
        read_t1([path])


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ((30000, 30000, 30000), "limit is 250,000,000"),
        ((500, 500, 500, 6), "limit is 250,000,000"),
        ((200, 200, 200, 5000), "claims 5,000 frames"),
        ((600, 600, 600, 50), "limit of 4 GB"),
    ],
)
def test_a_huge_claim_is_refused_before_any_allocation(tmp_path, shape, cause):
    path = tmp_path / "pet.nii.gz"
    path.write_bytes(gzip.compress(header_claiming(shape) + bytes(1000)))
    tracemalloc.start()
    try:
        with pytest.raises(ScanRejected, match=cause):
            read_pet([path])
        assert tracemalloc.get_traced_memory()[1] < 1e6
    finally:
        tracemalloc.stop()


def test_endless_data_after_the_voxels_is_not_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000_000)
    path = write_nifti(tmp_path / "t1.nii")
    path.write_bytes(gzip.compress(path.read_bytes() + bytes(5_000_000)))
    with pytest.raises(ScanRejected, match="when decompressed"):
        read_t1([path])


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS is enforced on Linux only")
def test_the_largest_scan_is_read_under_a_2_gb_cap(tmp_path):
    path = tmp_path / "t1.nii.gz"
    plane = np.arange(625 * 625, dtype=float) % 97
    plane[::50] = np.nan
    with path.open("wb") as file:
        file.write(gzip.compress(header_claiming((625, 625, 640), float, 0.45)))
        file.write(gzip.compress(plane.tobytes()) * 640)
    code = (
        "import pathlib, resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2);"
        "from aemvc.imaging.intake import read_t1;"
        "print(read_t1([pathlib.Path(sys.argv[1])]).image.dataobj.size)"
    )
    environment = {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[3])}
    printed = subprocess.check_output([sys.executable, "-c", code, path], env=environment)
    assert int(printed) == limits.MAX_VOXELS


@pytest.mark.parametrize(
    ("voxels", "affine", "cause"),
    [
        (np.zeros_like(head()), AFFINE, "is blank"),
        (np.full_like(head(), np.nan), AFFINE, "is blank"),
        ((head() > 0).astype(np.uint8), AFFINE, "is a mask"),
        ((head() - head().mean()) / head().std(), AFFINE, "z-scored"),
        (head().astype(np.complex64), AFFINE, "complex voxels"),
        (head()[..., 9], AFFINE, "a single slice"),
        (head()[..., 8:14], AFFINE, "field of view of 120 x 144 x 27 mm"),
        (head(), np.diag([4, 4, 7, 1]), "limit for a T1 is 5 mm"),
        (np.stack([head()] * 2, -1), AFFINE, "holds 2 volumes"),
    ],
)
def test_what_cannot_be_a_t1_is_rejected(tmp_path, voxels, affine, cause):
    with pytest.raises(ScanRejected, match=cause):
        read_t1([write_nifti(tmp_path / "t1.nii", voxels, affine)])


def test_bad_voxels_are_counted_and_filled_from_their_neighbours(tmp_path):
    voxels = head()
    voxels[10:20:2, 10:20:2, 10:20:2] = -50
    voxels[15, 15, 15], voxels[13, 13, 13], voxels[11, 11, 11] = np.nan, -np.inf, 1e9
    voxels[:3, :3, :3] = np.nan

    scan = read_t1([write_nifti(tmp_path / "t1.nii", voxels)])

    # The head is a linear ramp, so the mean of a voxel's neighbours is its own true value.
    np.testing.assert_allclose(scan.image.dataobj, head())
    assert scan.cleaned == Cleaned(not_finite=29, negative=125, too_bright=1)
    assert "Voxels replaced for being negative: 125." in scan.notes


def test_reading_nifti_skips_the_slow_imports(tmp_path):
    code = (
        "import pathlib, sys; from aemvc.imaging.intake import read_t1;"
        "read_t1([pathlib.Path(sys.argv[1])]);"
        "print(*{'dcm2niix', 'scipy.ndimage', 'aemvc.cohort', 'snakemake'} & set(sys.modules))"
    )
    path = write_nifti(tmp_path / "t1.nii")
    assert subprocess.check_output([sys.executable, "-c", code, path]).strip() == b""
