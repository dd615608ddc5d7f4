"""`python -m aemvc.cluster submit|status SCHEDULER ...`, as Snakemake's cluster-generic calls it.

Each job records its own outcome in a folder, so no accounting service is needed. The scheduler is
asked only to notice a job that was killed before it could do so, or that is getting nowhere.
"""

import json
import os
import re
import shlex
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp

from aemvc.cluster.asking import ask
from aemvc.cluster.options import joined
from aemvc.cluster.patience import JobLost, State, Wait
from aemvc.cluster.schedulers import SCHEDULERS, Scheduler

JOBS = Path(".snakemake/cluster_logs")
SUBMIT_TIMEOUT_S = 600
# The job and the run race to make the link `owner`, which is atomic on network file systems too.
# So a job that the run has given up, or that failed and was requeued, ends without doing anything.
SCRIPT = """\
#!/bin/sh
folder={folder}
ln -s job "$folder/owner" 2> /dev/null
[ "$(readlink "$folder/owner")" = job ] || exit 1
[ -e "$folder/failed" ] && exit 1
{jobscript} && touch "$folder/success" && exit
touch "$folder/failed"
exit 1
"""


def submit(scheduler: Scheduler, mem_mb: int, minutes: int, jobscript: str) -> str:
    """Queue the script, and return the job's id. `JOBS / id` then leads to the job's folder."""
    theirs = shlex.split(os.environ.get("AEMVC_SUBMIT_OPTIONS", ""))
    ours, theirs = scheduler.options(mem_mb, minutes, theirs)
    for flag, variable in ((scheduler.account_flag, "AEMVC_ACCOUNT"), ("-q", "AEMVC_PARTITION")):
        if value := os.environ.get(variable):
            ours[flag] = value
    command = [scheduler.submit, *joined(ours, theirs)]

    JOBS.mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(dir=JOBS, prefix=".")).absolute()
    script = SCRIPT.format(folder=shlex.quote(str(folder)), jobscript=shlex.quote(jobscript))
    reply = ask(command, input=script, cwd=folder, timeout_s=SUBMIT_TIMEOUT_S).text
    if not (match := re.search(scheduler.job_id, reply, re.MULTILINE)):
        _bar_from_starting(folder)  # In case it was queued after all.
        sys.exit(f"aemvc: `{shlex.join(command)}` queued no job: {reply}")

    (folder / "wait.json").write_text(json.dumps(asdict(Wait(match[1], minutes))))
    # Schedulers reuse ids, so an older job may hold this name.
    (JOBS / match[1]).unlink(missing_ok=True)
    (JOBS / match[1]).symlink_to(folder.name)
    return match[1]


def status(scheduler: Scheduler, job_id: str) -> str:
    """`success`, `failed` or `running`."""
    folder = JOBS / job_id
    for outcome in ("success", "failed"):
        if (folder / outcome).exists():
            return outcome

    def cancel() -> bool:
        never_started = _bar_from_starting(folder)
        ask([scheduler.cancel, job_id])
        return never_started

    state, reason = scheduler.state_of(job_id)
    if state is State.ENDED and not (folder / "ended").exists():
        # A network file system may show the outcome late, so the next look decides.
        (folder / "ended").touch()
        return "running"
    record = folder / "wait.json"
    wait = Wait(**json.loads(record.read_text()))
    if wait.is_over(state, reason, cancel):
        (folder / "failed").touch()
        return "failed"
    record.write_text(json.dumps(asdict(wait)))
    return "running"


def _bar_from_starting(folder: Path) -> bool:
    """False if it is too late."""
    with suppress(FileExistsError):
        (folder / "owner").symlink_to("run")
    return (folder / "owner").readlink().name == "run"


def main(action: str, name: str, *arguments: str) -> None:
    if action == "submit":
        mem_mb, minutes, jobscript = arguments
        print(submit(SCHEDULERS[name], int(mem_mb), int(minutes), jobscript))
        return
    try:
        print(status(SCHEDULERS[name], *arguments))
    except JobLost as lost:
        sys.exit(f"aemvc: {lost}")


if __name__ == "__main__":
    main(*sys.argv[1:])
