"""The submit and status commands of the SGE, PBS and LSF profiles, against stand-ins."""

import subprocess
from pathlib import Path

import pytest

from aemvc.cluster import asking
from aemvc.cluster.__main__ import main, status, submit
from aemvc.cluster.patience import State
from aemvc.cluster.schedulers import SCHEDULERS
from tests.cluster.stand_ins import DIALECTS

each_scheduler = pytest.mark.parametrize("name", SCHEDULERS)


def queue(stand_ins, name, *, script=None, starts=True, minutes=75):
    """Submit a job that runs `script` at once. One that does not is kept in the file `script`."""
    jobscript = Path("job's $cript.sh").absolute()
    jobscript.write_text(f"#!/bin/sh\n{script}\n")
    jobscript.chmod(0o755)
    dialect = DIALECTS[name]
    action = "sh" if script and starts else f"cat > {stand_ins.folder / 'script'}"
    stand_ins.install(dialect.submit, dialect.accepted, first=action)
    return submit(SCHEDULERS[name], 1500, minutes, str(jobscript))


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
    ("name", "options", "expected"),
    [
        ("pbs", "-l select=1:ncpus=1", "-l walltime=01:15:00 -l select=1:ncpus=1:mem=1500mb"),
        ("pbs", "-lselect=1,place=free", "-l walltime=01:15:00 -lselect=1:mem=1500mb,place=free"),
        ("pbs", "-l walltime=9:00,select=1:mem=9gb", "-l walltime=9:00,select=1:mem=9gb"),
        (
            "pbs",
            "-l place=free",
            "-l walltime=01:15:00,select=1:ncpus=1:mem=1500mb -l place=free",
        ),
        ("pbs", "-l nodes=1:ppn=1,mem=9gb", "-l walltime=01:15:00 -l nodes=1:ppn=1,mem=9gb"),
        ("sge", "-l h_vmem=9G", "-l h_rt=01:15:00,mem_free=1500M -l h_vmem=9G"),
        ("lsf", "-W 9 -M 9GB -R rusage[mem=9GB]", "-W 9 -M 9GB -R rusage[mem=9GB]"),
        ("lsf", "-R select[avx]", "-W 75 -M 1500MB -R rusage[mem=1500MB] -R select[avx]"),
    ],
)
def test_our_requests_fit_in_with_the_users(stand_ins, monkeypatch, name, options, expected):
    monkeypatch.setenv("AEMVC_SUBMIT_OPTIONS", options)
    queue(stand_ins, name)
    (call,) = stand_ins.calls(DIALECTS[name].submit)
    assert " ".join(call).partition(" -o log ")[2] == expected


CODES = {
    "sge": {
        State.QUEUED: "qw Rq",
        State.RUNNING: "r t hr Rr Rt dr dRt",
        State.HELD: "hqw hRwq",
        State.SUSPENDED: "s ts S tS T RtT ds",
        State.STUCK: "Eqw Ehqw EhRqw",
    },
    "pbs": {
        State.QUEUED: "Q W T M",
        State.RUNNING: "R E B",
        State.HELD: "H",
        State.SUSPENDED: "S U",
        State.ENDED: "C F X",
    },
    "lsf": {
        State.QUEUED: "PEND PROV WAIT",
        State.RUNNING: "RUN",
        State.HELD: "PSUSP",
        State.SUSPENDED: "USUSP SSUSP",
        State.UNKNOWN: "UNKWN",
        State.ENDED: "DONE EXIT ZOMBI",
    },
}


def show(stand_ins, name, code):
    stand_ins.install(DIALECTS[name].query, DIALECTS[name].listed.format(code))


def checks(name, n):
    return [status(SCHEDULERS[name], DIALECTS[name].job_id) for _ in range(n)]


@each_scheduler
def test_every_documented_state_is_known(stand_ins, name):
    for state, codes in [*CODES[name].items(), (State.UNKNOWN, "Z")]:
        for code in codes.split():
            show(stand_ins, name, code)
            assert SCHEDULERS[name].state_of(DIALECTS[name].job_id)[0] is state, code


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        *((name, dialect.forgotten) for name, dialect in DIALECTS.items()),
        ("pbs", "qstat: 41.head Job has finished, use -x or -H to obtain historical"),
    ],
)
def test_a_silent_job_fails_once_it_has_left_the_queue(stand_ins, name, reply):
    queue(stand_ins, name)
    stand_ins.install(DIALECTS[name].query, reply)
    assert checks(name, 2) == ["running", "failed"]


@each_scheduler
def test_a_held_job_is_given_up_and_does_nothing_if_it_starts_later(stand_ins, name, capsys):
    queue(stand_ins, name, script="touch worked", starts=False)
    show(stand_ins, name, CODES[name][State.HELD].split()[0])
    stand_ins.install(DIALECTS[name].cancel, "permission denied")

    assert checks(name, 5) == ["running"] * 4 + ["failed"]

    assert stand_ins.calls(DIALECTS[name].cancel) == [[DIALECTS[name].job_id]]
    assert capsys.readouterr().err.count("is held") == 2
    assert subprocess.run(["sh", stand_ins.folder / "script"]).returncode == 1
    assert not Path("worked").exists()


def test_a_requeued_job_runs_again_unless_it_has_failed(stand_ins):
    queue(stand_ins, "lsf", script="echo >> attempts; kill -$SIGNAL $PPID; exit 1", starts=False)
    for signal in ("KILL", "0", "0"):
        subprocess.run(["env", f"SIGNAL={signal}", "sh", stand_ins.folder / "script"])
    assert len(Path("attempts").read_text()) == 2


@each_scheduler
@pytest.mark.parametrize(
    ("state", "hours"), [(State.QUEUED, 72), (State.RUNNING, 24), (State.SUSPENDED, 1), (None, 1)]
)
def test_no_state_is_waited_on_for_ever(stand_ins, clock, name, state, hours):
    queue(stand_ins, name)
    if state:
        show(stand_ins, name, CODES[name][state].split()[0])
    else:
        stand_ins.install(DIALECTS[name].query, "", first="echo cannot connect >&2; exit 1")
    checks(name, 1)
    clock.pass_hours(0.9 * hours)
    assert checks(name, 1) == ["running"]
    clock.pass_hours(0.2 * hours)
    assert checks(name, 1) == ["failed"]


def test_a_long_job_gets_the_time_that_it_asked_for(stand_ins, clock):
    queue(stand_ins, "lsf", minutes=40 * 60)
    show(stand_ins, "lsf", "RUN")
    outcomes = []
    for hours in (0, 40, 2):
        clock.pass_hours(hours)
        outcomes += checks("lsf", 1)
    assert outcomes == ["running", "running", "failed"]


def test_a_job_that_keeps_changing_state_gains_no_time(stand_ins, clock):
    queue(stand_ins, "lsf")
    outcomes = []
    for code in ["RUN", "SSUSP"] * 3:
        show(stand_ins, "lsf", code)
        clock.pass_hours(0.4)
        outcomes += checks("lsf", 1)
    assert outcomes == ["running"] * 5 + ["failed"]


def test_the_user_can_raise_the_limits(stand_ins, clock, monkeypatch):
    monkeypatch.setenv("AEMVC_WAIT_HOURS", "10")
    queue(stand_ins, "pbs")
    show(stand_ins, "pbs", "H")
    assert set(checks("pbs", 6)) == {"running"}
    clock.pass_hours(11)
    assert checks("pbs", 1) == ["failed"]


def test_a_query_that_hangs_counts_as_no_answer(stand_ins, monkeypatch):
    stand_ins.install("bjobs", "", first="exec sleep 9")
    monkeypatch.setattr(asking, "TIMEOUT_S", 0.1)
    state, reason = SCHEDULERS["lsf"].state_of("41")
    assert state is State.UNKNOWN and "did not answer" in reason


@pytest.fixture
def cancelled_while_suspended(stand_ins, clock):
    queue(stand_ins, "lsf", script="kill -KILL $PPID")
    show(stand_ins, "lsf", "SSUSP")
    stand_ins.install("bkill", "")
    checks("lsf", 1)
    clock.pass_hours(2)
    assert checks("lsf", 3) == ["running"] * 3
    assert stand_ins.calls("bkill")


def test_a_job_that_had_started_is_retried_only_once_it_has_ended(
    stand_ins, cancelled_while_suspended
):
    show(stand_ins, "lsf", "EXIT")
    assert checks("lsf", 2)[-1] == "failed"


def test_a_job_that_will_not_end_stops_the_run(cancelled_while_suspended):
    with pytest.raises(SystemExit, match="although it was cancelled"):
        for _ in range(30):
            main("status", "lsf", "41")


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


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("sge", "job_number: 41\nerror reason    1: out of luck"),
        ("pbs", "    job_state = Q\n    comment = Can Never Run: out of luck"),
    ],
)
def test_a_job_that_can_never_start_is_removed_at_once(stand_ins, capsys, name, reply):
    job_id = queue(stand_ins, name)
    stand_ins.install("qstat", reply)
    stand_ins.install("qdel", "")
    assert checks(name, 1) == ["failed"]
    assert stand_ins.calls("qdel") == [[job_id]]
    assert "out of luck" in capsys.readouterr().err


@each_scheduler
def test_a_refusal_is_shown(stand_ins, name):
    stand_ins.install(DIALECTS[name].submit, "Unknown queue 7")
    with pytest.raises(SystemExit, match="queued no job: Unknown queue 7"):
        submit(SCHEDULERS[name], 1000, 5, "job.sh")


def test_a_machine_without_the_scheduler_is_told_so(monkeypatch):
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(SystemExit, match="no bsub here"):
        submit(SCHEDULERS["lsf"], 1000, 5, "job.sh")
