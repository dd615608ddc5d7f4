"""The submit and status commands of the SGE, PBS and LSF profiles, against stand-ins."""

from pathlib import Path

import pytest

from aemvc.cluster.__main__ import status, submit
from aemvc.cluster.schedulers import SCHEDULERS
from tests.cluster.stand_ins import DIALECTS

each_scheduler = pytest.mark.parametrize("name", SCHEDULERS)


def queue(stand_ins, name, *, script=None):
    """Submit a job that runs `script` at once, or never runs if there is none."""
    jobscript = Path("job's $cript.sh").absolute()
    jobscript.write_text(f"#!/bin/sh\n{script}\n")
    jobscript.chmod(0o755)
    dialect = DIALECTS[name]
    stand_ins.install(dialect.submit, dialect.accepted, first="sh" if script else "")
    return submit(SCHEDULERS[name], 1500, 75, str(jobscript))


@pytest.mark.parametrize(
    ("name", "resources", "account_flag"),
    [
        ("sge", "-l h_rt=01:15:00,mem_free=1500M,h_vmem=5500M", "-P"),
        ("pbs", "-l walltime=01:15:00,mem=1500mb", "-A"),
        ("lsf", "-W 75 -M 1500MB -R rusage[mem=1500MB]", "-P"),
    ],
)
def test_resources_and_site_settings_are_asked_for(
    stand_ins, monkeypatch, name, resources, account_flag
):
    assert queue(stand_ins, name) == DIALECTS[name].job_id
    monkeypatch.setenv("AEMVC_ACCOUNT", "our lab; $HOME")
    monkeypatch.setenv("AEMVC_PARTITION", "short")
    monkeypatch.setenv("AEMVC_SUBMIT_OPTIONS", "-l 'disk=a b'")
    queue(stand_ins, name)

    plain, filled = stand_ins.calls(DIALECTS[name].submit)
    assert resources in " ".join(plain)
    assert filled == [*plain, account_flag, "our lab; $HOME", "-q", "short", "-l", "disk=a b"]


@each_scheduler
@pytest.mark.parametrize(("script", "outcome"), [("true", "success"), ("exit 3", "failed")])
def test_a_job_reports_its_own_outcome(stand_ins, name, script, outcome):
    assert status(SCHEDULERS[name], queue(stand_ins, name, script=script)) == outcome


@pytest.mark.parametrize(
    ("name", "reply", "outcome"),
    [
        *((name, dialect.forgotten, "failed") for name, dialect in DIALECTS.items()),
        ("pbs", "qstat: 41.head Job has finished, use -x or -H to obtain historical", "failed"),
        ("pbs", "Job Id: 41.head\n    job_state = C", "failed"),
        ("lsf", "EXIT", "failed"),
        ("sge", "job_number:                 41", "running"),
        ("pbs", "Job Id: 41.head\n    job_state = Q", "running"),
        ("lsf", "PEND", "running"),
        *((name, "cannot connect to the server", "running") for name in DIALECTS),
    ],
)
def test_a_silent_job_fails_only_once_it_has_left_the_queue(stand_ins, name, reply, outcome):
    job_id = queue(stand_ins, name)
    stand_ins.install(DIALECTS[name].query, reply)
    assert [status(SCHEDULERS[name], job_id) for _ in range(2)] == ["running", outcome]
    assert stand_ins.calls(DIALECTS[name].query)[0][-1] == job_id


def test_an_outcome_that_shows_late_counts(stand_ins):
    job_id = queue(stand_ins, "lsf")
    stand_ins.install("bjobs", "DONE")
    assert status(SCHEDULERS["lsf"], job_id) == "running"
    Path(".snakemake/cluster_logs", job_id, "success").touch()
    assert status(SCHEDULERS["lsf"], job_id) == "success"


def test_a_reused_id_does_not_inherit_an_outcome(stand_ins):
    assert queue(stand_ins, "lsf", script="true") == queue(stand_ins, "lsf")
    stand_ins.install("bjobs", "RUN")
    assert status(SCHEDULERS["lsf"], "41") == "running"


def test_a_job_stuck_in_grid_engines_error_state_is_removed(stand_ins, capsys):
    job_id = queue(stand_ins, "sge")
    stand_ins.install("qstat", "job_number: 41\nerror reason    1: can't chdir to /gone")
    stand_ins.install("qdel", "")
    assert status(SCHEDULERS["sge"], job_id) == "failed"
    assert stand_ins.calls("qdel") == [[job_id]]
    assert "can't chdir" in capsys.readouterr().err


@each_scheduler
def test_a_refusal_is_shown(stand_ins, name):
    stand_ins.install(DIALECTS[name].submit, "Unknown queue 7")
    with pytest.raises(SystemExit, match="queued no job: Unknown queue 7"):
        submit(SCHEDULERS[name], 1000, 5, "job.sh")


def test_a_machine_without_the_scheduler_is_told_so(monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(SystemExit, match="no bsub here"):
        submit(SCHEDULERS["lsf"], 1000, 5, "job.sh")
