from pathlib import Path

import pytest

from aemvc.commands import run


def passed_on(*arguments):
    return run.snakemake_command(list(arguments))[len(run.snakemake_command([])) :]


@pytest.mark.parametrize("name", ["slurm", "sge", "pbs", "lsf"])
def test_a_short_name_leads_to_our_profile(name):
    flag, path = passed_on("--profile", name)
    assert Path(path).name == name
    assert Path(path, "config.yaml").is_file()
    assert passed_on(f"--profile={name}") == [f"{flag}={path}"]


def test_everything_else_goes_to_snakemake_unchanged():
    arguments = ["slurm", "--profile", "./slurm", "--profile=site", "--config", "output=lsf"]
    assert passed_on(*arguments) == arguments


def test_missing_plugins_are_named(monkeypatch):
    monkeypatch.setattr(run, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="`cluster` extra"):
        passed_on("--profile", "slurm")
