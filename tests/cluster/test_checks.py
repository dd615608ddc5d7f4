import sys
from pathlib import Path

import pytest

from aemvc.cluster.checks import check_names, check_slurm
from aemvc.errors import InputError
from tests.cluster.runs import ODD_ID


def test_text_that_reaches_a_node_is_accepted():
    check_names([ODD_ID], ["methods=['aemvc']", "input=$5 scans/é.tsv", Path("my results")])


@pytest.mark.parametrize("subject", ["a,b", "O'Brien $(id)", '"a"'])
def test_an_id_that_would_be_misread_is_refused(subject):
    with pytest.raises(InputError, match="no comma or quote"):
        check_names(["fine", subject], [])


@pytest.mark.parametrize("argument", ["input=Jo's $HOME", "input=a\\b", "input='a\"b'"])
def test_a_setting_that_would_be_misread_is_refused(argument):
    with pytest.raises(InputError, match="move the setting"):
        check_names([], [argument])


def test_a_folder_that_would_be_misread_is_refused(monkeypatch):
    Path("$study").mkdir()
    monkeypatch.chdir("$study")
    with pytest.raises(InputError, match="run from a folder without"):
        check_names([], [])


def test_an_installation_with_a_space_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my tools/bin/python")
    with pytest.raises(InputError, match="without spaces"):
        check_names([], [])


def test_a_limit_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("AEMVC_WAIT_HOURS", "2 days")
    with pytest.raises(InputError, match="AEMVC_WAIT_HOURS is '2 days'"):
        check_names([], [])


def test_a_machine_without_slurm_is_told_so(monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(InputError, match="no sbatch"):
        check_slurm()


def test_a_slurm_without_accounting_is_refused(stand_ins):
    stand_ins.install("sbatch", "")
    stand_ins.install("sacct", "")
    check_slurm()
    stand_ins.install("sacct", "", first="echo accounting storage is disabled >&2; exit 1")
    with pytest.raises(InputError, match="accounting storage is disabled"):
        check_slurm()
