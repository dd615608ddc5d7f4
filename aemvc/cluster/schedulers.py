"""The commands of SGE, PBS and LSF, and what their replies mean."""

import re
from collections.abc import Callable
from typing import NamedTuple

from aemvc.cluster.asking import ask
from aemvc.cluster.options import Options, lsf_options, pbs_options, sge_options
from aemvc.cluster.patience import State

EXPLANATION = r"^\s*(comment = |scheduling info:).*"
# A row of Grid Engine's list, up to the state: the id, the priority, the name and the user.
SGE_ROW = r"^ *{id} +\S+ +\S+ +\S+ +"


class Scheduler(NamedTuple):
    """`submit` reads a script from its input, and `job_id` is a pattern for its reply.

    `states` are patterns for the replies to `queries`, and the first to match counts. In both,
    `{id}` stands for the job's id. Exit codes are left aside: they differ between versions.
    """

    submit: str
    options: Callable[[int, int, list[str]], tuple[Options, list[str]]]
    account_flag: str
    job_id: str
    cancel: str
    queries: tuple[str, ...]
    states: dict[State, str]

    def state_of(self, job_id: str) -> tuple[State, str]:
        """The job's state, and the scheduler's words for it."""
        replies = [ask(query.format(id=job_id).split()) for query in self.queries]
        text = "\n".join(reply.text for reply in replies)
        for state, pattern in self.states.items():
            if match := re.search(pattern.format(id=re.escape(job_id)), text, re.MULTILINE):
                why = re.search(EXPLANATION, text, re.MULTILINE)
                lines = dict.fromkeys(" ".join(found[0].split()) for found in (match, why) if found)
                return state, "; ".join(lines)
        return State.UNKNOWN, replies[0].first_line


SCHEDULERS = {
    "sge": Scheduler(
        submit="qsub",
        options=sge_options,
        account_flag="-P",
        job_id=r"^(\d+)$",
        cancel="qdel",
        # Only the first tells a job that is gone from a failure, and only the second has the state.
        queries=("qstat -j {id}", "qstat"),
        states={
            State.ENDED: r"Following jobs do not exist",
            State.STUCK: rf"^error reason.*|{SGE_ROW}E\w*",
            State.SUSPENDED: rf"{SGE_ROW}\w*[sST]\w*",
            State.HELD: rf"{SGE_ROW}h\w*q\w*",
            State.RUNNING: rf"{SGE_ROW}\w*[rt]\w*",
            State.QUEUED: rf"{SGE_ROW}\w*q\w*",
        },
    ),
    "pbs": Scheduler(
        submit="qsub",
        options=pbs_options,
        account_flag="-A",
        job_id=r"^(\d+(?:\.[\w.@-]+)?)$",
        cancel="qdel",
        queries=("qstat -f {id}",),
        states={
            State.ENDED: r"Unknown Job Id|Job has finished|^\s*job_state = [CFX]$",
            State.STUCK: r"^\s*comment = (Can Never Run|job held, too many failed attempts).*",
            State.SUSPENDED: r"^\s*job_state = [SU]$",
            State.HELD: r"^\s*job_state = H$",
            State.RUNNING: r"^\s*job_state = [BER]$",
            State.QUEUED: r"^\s*job_state = [MQTW]$",
        },
    ),
    "lsf": Scheduler(
        submit="bsub",
        options=lsf_options,
        account_flag="-P",
        job_id=r"^Job <(\d+)> is submitted",
        cancel="bkill",
        queries=("bjobs -noheader -o stat {id}",),
        states={
            State.ENDED: r"is not found|^(DONE|EXIT|ZOMBI)\b",
            State.SUSPENDED: r"^[SU]SUSP\b",
            State.HELD: r"^PSUSP\b",
            State.RUNNING: r"^RUN\b",
            State.QUEUED: r"^(FWD_PEND|PEND|PROV|WAIT)\b",
        },
    ),
}
