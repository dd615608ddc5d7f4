import gzip

import pytest

from aemvc.errors import InputError
from aemvc.ledger import Ledger


def written(folder, name, content=b"ours"):
    path = folder / name
    Ledger(folder).claim([path])
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    Ledger(folder).seal([path])
    return path


@pytest.mark.parametrize(("name", "pack"), [("a.tsv", bytes), ("a.nii.gz", gzip.compress)])
def test_a_file_is_ours_until_somebody_changes_one_byte(tmp_path, name, pack):
    path = written(tmp_path, name, pack(b"0.61"))
    Ledger(tmp_path).check([path])
    path.write_bytes(pack(b"0.62"))
    with pytest.raises(InputError, match=name):
        Ledger(tmp_path).claim([path])


def test_half_a_file_of_a_killed_run_may_be_replaced(tmp_path):
    Ledger(tmp_path).claim([tmp_path / "a.tsv"])
    (tmp_path / "a.tsv").write_text("hal")
    assert written(tmp_path, "a.tsv").read_text() == "ours"


def test_a_claim_that_came_to_nothing_does_not_cover_a_later_file(tmp_path):
    Ledger(tmp_path).claim([path := tmp_path / "pet.tsv"])
    Ledger(tmp_path).seal([path])
    path.write_text("mine")
    with pytest.raises(InputError):
        Ledger(tmp_path).claim([path])


def test_nothing_is_written_through_a_link(tmp_path):
    path = written(tmp_path, "a.tsv")
    path.symlink_to(path.rename(tmp_path / "published.tsv"))
    with pytest.raises(InputError):
        Ledger(tmp_path).claim([path])


def test_clearing_a_folder_leaves_all_that_is_not_ours(tmp_path):
    for name in ("report/stale.html", "report/edited.html", "report/x/only.png", "reports/a.html"):
        written(tmp_path, name)
    for name in ("edited.html", "mine.html"):
        (tmp_path / "report" / name).write_text("mine")
    Ledger(tmp_path).clear(tmp_path / "report")
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.glob("*/*")}
    assert left == {"report/edited.html", "report/mine.html", "reports/a.html"}
