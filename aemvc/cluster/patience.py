"""How long a job is waited for, whichever scheduler holds it. Every state has a limit."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from aemvc.errors import InputError

HOUR_S = 3600


class State(StrEnum):
    """What the schedulers' own states come to, worded to follow "job 41"."""

    QUEUED = "is waiting in the queue"
    RUNNING = "is running"
    HELD = "is held"
    SUSPENDED = "is suspended"
    UNKNOWN = "is in no known state"
    STUCK = "cannot start"
    ENDED = "has ended without success"


LIMIT_HOURS = {State.QUEUED: 72, State.RUNNING: 24, State.SUSPENDED: 1, State.UNKNOWN: 1}
# A hold seldom lifts by itself, and a job that has not started loses no work.
CHECKS_WHILE_HELD = 5
CHECKS_AFTER_CANCELLING = 20


class JobLost(Exception):
    """A job may still be at work, so it can be neither waited for nor retried."""


@dataclass
class Wait:
    """What has been seen of one job. Times are totals, so a job that is requeued gains none."""

    job_id: str
    asked_minutes: float = 0
    state: str = State.QUEUED
    checks_in_state: int = 0
    checks_since_cancelled: int = 0
    seen_at: float | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    reported: list[str] = field(default_factory=list)

    def is_over(self, state: State, reason: str, cancel: Callable[[], bool]) -> bool:
        """Note one check, and say whether the job has failed and can safely be retried.

        `cancel` returns True if the job is sure never to run, whatever the scheduler goes on to do.
        """
        self._note(state)
        news = f"job {self.job_id} {state} ({reason})"
        if state is State.ENDED:
            _say(f"{news}.")
            cancel()  # The scheduler might requeue it.
            return True
        if not self.checks_since_cancelled:
            if not self._is_overdue(state):
                self._report_once(state, news)
                return False
            _say(f"{news}, and is given up.")
        self.checks_since_cancelled += 1
        if cancel():
            return True
        if self.checks_since_cancelled > CHECKS_AFTER_CANCELLING:
            raise JobLost(
                f"{news}, although it was cancelled. A retry might run beside it, so the run "
                "stops. Cancel the jobs whose names begin with aemvc, and run the same command "
                "once they have left the queue."
            )
        return False

    def _note(self, state: State) -> None:
        now = time.time()
        self.checks_in_state = self.checks_in_state + 1 if state == self.state else 1
        self.seconds[state] = self.seconds.get(state, 0) + now - (self.seen_at or now)
        self.state, self.seen_at = state, now

    def _is_overdue(self, state: State) -> bool:
        if state is State.STUCK:
            return True
        if state is State.HELD and self.checks_in_state < CHECKS_WHILE_HELD:
            return False
        return self.seconds[state] >= HOUR_S * self._limit_hours(state)

    def _report_once(self, state: State, news: str) -> None:
        is_usual = state is State.RUNNING or (
            state is State.QUEUED and self.seconds[state] < HOUR_S
        )
        if not is_usual and state not in self.reported:
            self.reported.append(state)
            hours = self._limit_hours(state)
            limit = f"{hours:g} h" if hours else f"{CHECKS_WHILE_HELD} checks"
            _say(f"{news}. It will be given up after {limit} of this.")

    def _limit_hours(self, state: State) -> float:
        # The scheduler itself ends a job that runs longer than it asked to.
        asked = self.asked_minutes / 60 + 1 if state is State.RUNNING else 0
        return max(LIMIT_HOURS.get(state, 0), asked, least_wait_hours())


def least_wait_hours() -> float:
    """What the user has raised every limit to, on a cluster where long waits are usual."""
    text = os.environ.get("AEMVC_WAIT_HOURS") or "0"
    try:
        return float(text)
    except ValueError:
        raise InputError(f"AEMVC_WAIT_HOURS is {text!r}. Give a number, such as 100.") from None


def _say(message: str) -> None:
    print(f"aemvc: {message}", file=sys.stderr, flush=True)
