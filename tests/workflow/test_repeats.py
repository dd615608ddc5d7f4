"""One person is in a cohort once."""

import gzip

import pytest

from tests.known_scans import BASE
from tests.runs import Study


def test_ids_that_name_visits_stop_the_learning_before_the_imaging(tmp_path):
    study = Study(tmp_path)
    ids = ["002_S_0001_bl", "002_S_0001_m06", "002_S_0002_bl"]
    study.write_sheet({"subject": name, "t1": f"{name}.nii", "diagnosis": "CN"} for name in ids)
    assert "repeated visits of 1 people" in study.run(succeeds=False)
    assert not (study.results / "atlas").exists()
    study.run("cohort")


@pytest.mark.slow
def test_the_later_copy_of_a_scan_fails_even_if_it_was_compressed(moved):
    for source, copy in (("base {1}.nii", "t1.nii.gz"), ("pet.nii", "copy.nii.gz")):
        (moved.folder / copy).write_bytes(gzip.compress((moved.folder / source).read_bytes(), 1))
    rows = {row["subject"]: row for row in moved.read_sheet()}
    again = {"subject": "again", "t1": "t1.nii.gz"}
    moved.write_sheet([rows[BASE], rows["stripped"] | {"pet": "copy.nii.gz"}, again])
    moved.run("features")
    status = moved.status()
    assert (moved.own_state(BASE), status[BASE]["pet"]) == ("ok", "ok")
    assert (status["again"]["mri"], status["stripped"]["pet"]) == ("failed", "failed")
    assert all(f"a copy of that of {BASE}" in status[s]["reason"] for s in ("again", "stripped"))
    assert "again" not in (moved.results / "features" / "mri.tsv").read_text()
