"""How SGE, PBS and LSF are asked for one core, and how they answer."""

from collections.abc import Callable
from typing import NamedTuple

# Grid Engine limits address space, which libraries and threads reserve beyond what they use.
ADDRESS_SPACE_MARGIN_MB = 4000


class Scheduler(NamedTuple):
    """`submit` makes, from megabytes and minutes, a command that reads a script from its input.

    `job_id` is a pattern for that command's reply. `ended` and `stuck` are patterns for the reply
    to `query`; a stuck job stays in the queue and never runs.
    """

    submit: Callable[[int, int], str]
    account_flag: str
    job_id: str
    query: str
    ended: str
    stuck: str | None = None


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}:00"


SCHEDULERS = {
    "sge": Scheduler(
        submit=lambda mem_mb, minutes: (
            f"qsub -terse -N aemvc -V -cwd -S /bin/sh -j y -o log -l h_rt={_clock(minutes)},"
            f"mem_free={mem_mb}M,h_vmem={mem_mb + ADDRESS_SPACE_MARGIN_MB}M"
        ),
        account_flag="-P",
        job_id=r"^(\d+)$",
        query="qstat -j",
        ended=r"Following jobs do not exist",
        stuck=r"^error reason.*",
    ),
    "pbs": Scheduler(
        submit=lambda mem_mb, minutes: (
            f"qsub -N aemvc -V -S /bin/sh -j oe -o log -l walltime={_clock(minutes)},mem={mem_mb}mb"
        ),
        account_flag="-A",
        job_id=r"^(\d+(?:\.[\w.@-]+)?)$",
        query="qstat -f",
        ended=r"Unknown Job Id|Job has finished|^\s*job_state = [CF]$",
    ),
    "lsf": Scheduler(
        submit=lambda mem_mb, minutes: (
            f"bsub -J aemvc -n 1 -o log -W {minutes} -M {mem_mb}MB -R rusage[mem={mem_mb}MB]"
        ),
        account_flag="-P",
        job_id=r"^Job <(\d+)> is submitted",
        query="bjobs -noheader -o stat",
        ended=r"is not found|^(DONE|EXIT|ZOMBI)\s*$",
    ),
}
