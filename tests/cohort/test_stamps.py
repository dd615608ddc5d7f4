import os

from aemvc.cohort import ScanSource


def test_two_scans_of_one_size_and_time_differ_and_a_moved_one_does_not(tmp_path):
    for name, voxel in (("a.nii", b"1"), ("b.nii", b"2"), ("copy.nii", b"1")):
        (tmp_path / name).write_bytes(bytes(20_000) + voxel * 50_000)
        os.utime(tmp_path / name, (1e9, 1e9))
    a, b, copy = (ScanSource(tmp_path / f"{name}.nii").stamp() for name in ("a", "b", "copy"))
    assert a == copy != b
