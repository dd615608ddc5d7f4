"""`python -m aemvc.cluster submit|status SCHEDULER ...`, as Snakemake's cluster-generic calls it.

Each job records its own outcome in a folder, so no accounting service is needed. The scheduler is
asked only to notice a job that was killed before it could do so.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

from aemvc.cluster.schedulers import SCHEDULERS, Scheduler

JOBS = Path(".snakemake/cluster_logs")
OUTCOMES = ("success", "failed")


def submit(scheduler: Scheduler, mem_mb: int, minutes: int, jobscript: str) -> str:
    """Queue the script, and return the job's id. `JOBS / id` then leads to the job's folder."""
    command = scheduler.submit(mem_mb, minutes).split()
    for flag, variable in ((scheduler.account_flag, "AEMVC_ACCOUNT"), ("-q", "AEMVC_PARTITION")):
        if value := os.environ.get(variable):
            command += [flag, value]
    command += shlex.split(os.environ.get("AEMVC_SUBMIT_OPTIONS", ""))

    JOBS.mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(dir=JOBS, prefix=".")).absolute()
    success, failed = (shlex.quote(str(folder / outcome)) for outcome in OUTCOMES)
    script = f"#!/bin/sh\n{shlex.quote(jobscript)} && touch {success} && exit\n"
    script += f"touch {failed}\nexit 1\n"
    reply = _ask(command, input=script, cwd=folder)
    if not (match := re.search(scheduler.job_id, reply, re.MULTILINE)):
        sys.exit(f"aemvc: `{shlex.join(command)}` queued no job: {reply.strip()}")

    # Schedulers reuse ids, so an older job may hold this name.
    (JOBS / match[1]).unlink(missing_ok=True)
    (JOBS / match[1]).symlink_to(folder.name)
    return match[1]


def status(scheduler: Scheduler, job_id: str) -> str:
    """`success`, `failed` or `running`. A job that the scheduler cannot tell of is waited for."""
    folder = JOBS / job_id
    for outcome in OUTCOMES:
        if (folder / outcome).exists():
            return outcome
    if (folder / "ended").exists():
        return "failed"

    reply = _ask([*scheduler.query.split(), job_id])
    if scheduler.stuck and (reason := re.search(scheduler.stuck, reply, re.MULTILINE)):
        print(f"aemvc: job {job_id} cannot start: {reason[0]}", file=sys.stderr)
        _ask(["qdel", job_id])
        return "failed"
    if re.search(scheduler.ended, reply, re.MULTILINE):
        # A network file system may show the outcome late, so the next look decides.
        (folder / "ended").touch()
    return "running"


def _ask(command: list[str], *, input: str = "", cwd: Path | None = None) -> str:
    """All that the command prints. Exit codes are left aside: they differ between versions."""
    try:
        done = subprocess.run(command, input=input, cwd=cwd, capture_output=True, text=True)
    except FileNotFoundError:
        sys.exit(f"aemvc: there is no {command[0]} here. Run this on the cluster's login node.")
    return f"{done.stdout}\n{done.stderr}"


def main(action: str, name: str, *arguments: str) -> None:
    if action == "submit":
        mem_mb, minutes, jobscript = arguments
        print(submit(SCHEDULERS[name], int(mem_mb), int(minutes), jobscript))
    else:
        print(status(SCHEDULERS[name], *arguments))


if __name__ == "__main__":
    main(*sys.argv[1:])
