import pytest

from tests.cluster.stand_ins import StandIns


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    folder = tmp_path / "my study"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("AEMVC_ACCOUNT", "AEMVC_PARTITION", "AEMVC_SUBMIT_OPTIONS", "SNAKEMAKE_PROFILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    return StandIns(tmp_path / "bin", monkeypatch)
