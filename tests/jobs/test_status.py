import errno

import numpy as np
import pytest

from aemvc.errors import ScanRejected
from aemvc.imaging.affine import rigid
from aemvc.imaging.volume import Volume
from aemvc.jobs.images import load, rounded, save
from aemvc.jobs.progress import progress_line
from aemvc.jobs.status import STATUS, Findings, read_status, stage


def job_that(error, **options):
    @stage(**options)
    def run(request, out, **_):
        (out / "brain.nii.gz").touch()
        if error:
            raise error
        (out.parent / "t1_to_acpc.txt").touch()
        return Findings()

    return run


def test_a_rejection_is_recorded_and_passed_on(tmp_path):
    first, second = tmp_path / "first" / STATUS, tmp_path / "second" / STATUS
    job_that(ScanRejected("bad"))(request={}, out=first)
    job_that(None, needs=("earlier",))(earlier=first, request={}, out=second)
    assert read_status(second.parent)["failure"] == {"stage": "first", "reason": "bad"}
    assert read_status(second.parent)["files"] == []


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), MemoryError()])
def test_a_fault_of_the_machine_is_an_error_and_never_an_exclusion(tmp_path, error):
    out = tmp_path / "subjects" / "007" / "acpc" / STATUS
    job_that(None)(request={}, out=out)
    out.with_name("mine.txt").touch()
    with pytest.raises(type(error)):
        job_that(error)(request={}, out=out)
    assert {path.name for path in tmp_path.rglob("*.*")} == {"brain.nii.gz", "mine.txt"}


@pytest.mark.parametrize(
    ("dtype", "step"), [("uint16", None), ("float32", None), ("float32", 0.01)]
)
def test_a_volume_survives_its_file(tmp_path, dtype, step):
    data = (np.random.default_rng(0).random((5, 6, 7)) * 300).astype(dtype)
    save(tmp_path / "a.nii.gz", Volume(data, rigid((10, 20, 30), 5)), step=step)
    again = load(tmp_path / "a.nii.gz")
    assert again.data.dtype == dtype
    np.testing.assert_allclose(again.data, data, rtol=0, atol=0.51 * (step or 0))
    np.testing.assert_allclose(again.affine, rigid((10, 20, 30), 5), atol=1e-6)


def test_time_left_counts_only_this_runs_subjects():
    assert progress_line(130, 20, 15, 600) == "Subjects done: 115 of 130, about 30 min left."


def test_a_rounded_pet_keeps_its_gaps_and_its_means_in_far_less_space(tmp_path):
    data = np.random.default_rng(0).gamma(20, 3e-6, (40, 40, 40)).astype(np.float32)
    data[:5] = np.nan
    save(tmp_path / "exact", Volume(data, np.eye(4)))
    save(tmp_path / "rounded", rounded(Volume(data, np.eye(4))))
    stored = load(tmp_path / "rounded").data
    assert stored.dtype == np.float32
    np.testing.assert_allclose(stored.mean(axis=(1, 2)), data.mean(axis=(1, 2)), rtol=2e-4)
    assert (tmp_path / "rounded").stat().st_size < 0.6 * (tmp_path / "exact").stat().st_size
