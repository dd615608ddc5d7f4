import os
from dataclasses import replace

from aemvc.cohort import ScanSource
from aemvc.jobs.stamps import stamp


def test_the_stamp_follows_every_file_of_a_scan(tmp_path):
    source = ScanSource(tmp_path / "pet.hdr")
    stamps = [stamp(source)]
    for name in ("pet.hdr", "pet.img", "pet.json"):
        (tmp_path / name).write_text("x")
        stamps.append(stamp(source))
    os.utime(tmp_path / "pet.img", ns=(0, 0))
    stamps.append(stamp(source))
    (tmp_path / "other.nii").touch()

    assert stamps[0] == "missing"
    assert len(set(stamps)) == 5
    assert stamp(source) == stamps[-1]
    assert stamp(replace(source, path=tmp_path, image_id="I1")) == "missing"
