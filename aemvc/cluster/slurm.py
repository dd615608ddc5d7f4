"""Following the jobs that Snakemake's Slurm executor has submitted.

The executor's own check waits for ever on a state that it does not list, such as PREEMPTED, on a
held job and on a silent sacct. It also retries a job that Slurm is about to requeue.
"""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Any

from snakemake_interface_common.exceptions import WorkflowError

from aemvc.cluster.asking import ask
from aemvc.cluster.patience import JobLost, State, Wait

# Patterns for a job's state and, after a space, its reason. The first to match counts.
STATES = {
    State.ENDED: r"BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED"
    r"|REVOKED|TIMEOUT|LAUNCH_FAILED|RECONFIG_FAIL",
    # Slurm keeps a job that breaks a limit in the queue, in case the limit is changed.
    State.HELD: r"REQUEUE_HOLD|RESV_DEL_HOLD|SPECIAL_EXIT|PENDING .*([Hh]eld|Hold|NeverSatisfied"
    r"|Invalid|NotAllowed|BadConstraints|Partition(Config|TimeLimit)|QOSMin|Deleted"
    r"|(QOS|Assoc)Max\w*Per(Job|Node)|MaxMemPerLimit)",
    State.SUSPENDED: r"STOPPED|SUSPENDED",
    State.RUNNING: r"COMPLETING|CONFIGURING|POWER_UP_NODE|RESIZING|RUNNING|SIGNALING|STAGE_OUT",
    State.QUEUED: r"PENDING|REQUEUED|REQUEUE_FED",
}


def follow_jobs() -> None:
    """Put our check in place of the executor's. Snakemake has no setting for this."""
    from snakemake_executor_plugin_slurm import Executor

    Executor.check_active_jobs = check_active_jobs


async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
    """Report each job that is over to the executor, and yield the others."""
    settings = executor.workflow.executor_settings
    executor.next_seconds_between_status_checks = settings.init_seconds_before_status_checks
    if not jobs:
        return
    said = describe_jobs([job.external_jobid for job in jobs], executor.run_uuid)
    for job in jobs:
        job_id, log = job.external_jobid, job.aux["slurm_logfile"]
        if said[job_id].startswith("COMPLETED"):
            executor.report_job_success(job)
            if not settings.keep_successful_logs:
                log.unlink(missing_ok=True)
            continue
        wait = job.aux.setdefault("wait", Wait(job_id, job.job.resources.get("runtime", 0)))
        cancel = partial(_cancel, executor, job)
        try:
            is_over = wait.is_over(state_of(said[job_id]), said[job_id], cancel)
        except JobLost as lost:
            raise WorkflowError(str(lost)) from None
        if is_over:
            executor.report_job_error(job, aux_logs=[str(log)])
        else:
            yield job


def state_of(words: str) -> State:
    matches = (state for state, pattern in STATES.items() if re.match(pattern, words))
    return next(matches, State.UNKNOWN)


def describe_jobs(job_ids: list[str], name: str) -> dict[str, str]:
    """Each job's state and reason. squeue is up to date, but forgets a job soon after its end."""
    listing = ["--noheader", f"--name={name}"]
    said = _by_job(ask(["squeue", *listing, "--all", "--states=all", "--format=%i|%T %r"]).text)
    if missing := [job_id for job_id in job_ids if job_id not in said]:
        listing += ["--clusters=all", "--allocations", "--parsable2", "--format=JobIdRaw,State"]
        accounts = ask(["sacct", *listing, f"--jobs={','.join(missing)}"])
        silence = "neither squeue nor sacct lists it" if accounts.succeeded else accounts.first_line
        said = dict.fromkeys(missing, silence) | _by_job(accounts.text) | said
    return said


def _by_job(text: str) -> dict[str, str]:
    rows = re.findall(r"^(\d+)\|(.*)", text, re.MULTILINE)
    return {job_id: words.removesuffix(" None") for job_id, words in rows}


def _cancel(executor: Any, job: Any) -> bool:
    """Only a later check can show that the job has ended, so a failure here is left to that."""
    with suppress(WorkflowError):
        executor.cancel_jobs([job])
    return False
