"""How the slurm profile follows its jobs, against stand-ins for squeue and sacct."""

import asyncio
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from snakemake_interface_common.exceptions import WorkflowError

from aemvc.cluster.patience import State
from aemvc.cluster.slurm import check_active_jobs, state_of
from tests.cluster.runs import cohort_without_scans, run

WORDS = {
    State.ENDED: "BOOT_FAIL,CANCELLED by 0,DEADLINE,FAILED,NODE_FAIL,OUT_OF_MEMORY,PREEMPTED,"
    "REVOKED,TIMEOUT",
    State.HELD: "REQUEUE_HOLD,RESV_DEL_HOLD,SPECIAL_EXIT,PENDING JobHeldAdmin,"
    "PENDING launch failed requeued held,PENDING DependencyNeverSatisfied,"
    "PENDING PartitionTimeLimit,PENDING QOSMaxMemoryPerJob,PENDING QOSMinCpuNotSatisfied",
    State.SUSPENDED: "SUSPENDED,STOPPED",
    State.RUNNING: "RUNNING,COMPLETING,CONFIGURING,RESIZING,SIGNALING,STAGE_OUT",
    State.QUEUED: "PENDING,PENDING Priority,PENDING QOSMaxJobsPerUserLimit,REQUEUED,REQUEUE_FED,"
    "PENDING QOSMaxNodePerUserLimit,PENDING ReqNodeNotAvail,PENDING QOSUsageThreshold",
    State.UNKNOWN: "UNKNOWN,A_NEW_STATE",
}


@pytest.mark.parametrize("state", WORDS)
def test_every_documented_state_is_known(state):
    assert {state_of(words) for words in WORDS[state].split(",")} == {state}


class Job:
    """Job 41, and the executor that is told what becomes of it."""

    def __init__(self):
        self.executor = Mock(run_uuid="aemvc_1")
        self.info = SimpleNamespace(external_jobid="41", aux={"slurm_logfile": Path("41.log")})
        self.info.job = SimpleNamespace(resources={"runtime": 10})

    def after_checks(self, n):
        async def check():
            return [job async for job in check_active_jobs(self.executor, [self.info])]

        for _ in range(n):
            if not asyncio.run(check()):
                return "failed" if self.executor.report_job_error.called else "success"
        return "running"


@pytest.mark.parametrize(
    ("squeue", "sacct", "outcome"),
    [
        ("41|COMPLETED None", "", "success"),
        ("", "41|COMPLETED", "success"),
        ("squeue: error: no controller", "41|PREEMPTED", "failed"),
        ("41|PENDING BeginTime", "41|NODE_FAIL", "running"),
        ("41|COMPLETING None", "41|CANCELLED by 0", "running"),
    ],
)
def test_the_queue_is_believed_before_the_accounts(stand_ins, squeue, sacct, outcome):
    stand_ins.install("squeue", squeue)
    stand_ins.install("sacct", sacct)
    job = Job()
    assert job.after_checks(1) == outcome
    assert job.executor.cancel_jobs.called == (outcome == "failed")


def test_a_held_job_is_retried_only_once_it_has_ended(stand_ins):
    stand_ins.install("squeue", "41|PENDING JobHeldUser")
    job = Job()
    assert job.after_checks(6) == "running"
    assert job.executor.cancel_jobs.called
    stand_ins.install("squeue", "41|CANCELLED None")
    assert job.after_checks(1) == "failed"


def test_a_slurm_that_stays_silent_stops_the_run(stand_ins, clock, capsys):
    for command in ("squeue", "sacct"):
        stand_ins.install(command, "", first="echo connection refused >&2; exit 1")
    job = Job()
    assert job.after_checks(3) == "running"
    assert capsys.readouterr().err.count("connection refused") == 1
    clock.pass_hours(2)
    with pytest.raises(WorkflowError, match="connection refused"):
        job.after_checks(30)


def test_a_run_whose_jobs_are_all_preempted_retries_them_and_ends(stand_ins, monkeypatch):
    monkeypatch.setenv("USER", "ida")
    replies = {"sbatch": "41", "squeue": "41|PREEMPTED None", "sinfo": "main*"}
    for command in (*replies, "sacct", "sacctmgr", "scancel", "scontrol"):
        stand_ins.install(command, replies.get(command, ""))
    cohort_without_scans("007")
    quickly = ("--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1")

    said = run("features", "--profile", "slurm", *quickly, succeeds=False)

    assert "job 41 has ended without success (PREEMPTED)" in said
    assert len(stand_ins.calls("sbatch")) == len(stand_ins.calls("scancel")) == 3
