import time

import pytest

from aemvc.cluster import patience
from tests.cluster.stand_ins import StandIns


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    folder = tmp_path / "my study"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("AEMVC_ACCOUNT", "AEMVC_PARTITION", "AEMVC_SUBMIT_OPTIONS", "SNAKEMAKE_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("AEMVC_WAIT_HOURS", raising=False)


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    return StandIns(tmp_path / "bin", monkeypatch)


class Clock:
    def __init__(self):
        self.now = time.time()

    def time(self):
        return self.now

    def pass_hours(self, hours):
        self.now += 3600 * hours


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(patience, "time", Clock())
    return patience.time
