"""Keeping Snakemake's scheduler cheap and quiet over thousands of jobs."""

import gc
import logging
from threading import Thread
from typing import Any

from snakemake.logging import logger
from snakemake.settings.enums import Quietness
from snakemake_interface_logger_plugins.common import LogEvent

DEFAULT_JOBS_AND_SECONDS = (100, 1)
CHATTER = ("Select jobs to execute", "Touching output file", "Removing temporary output")


def speed_up_planning(workflow: Any) -> None:
    """Skip work that would take over half of a large dry run."""
    # The job graph is millions of objects and no garbage.
    gc.set_threshold(1_000_000)
    settings = workflow.output_settings
    lists_jobs = Quietness.RULES not in (settings.quiet or ()) or settings.log_handler_settings
    if settings.dryrun and not lists_jobs:
        # With just these two, Snakemake counts the jobs and does not play the run through.
        settings.quiet = {Quietness.RULES, Quietness.PROGRESS}


def drop_default_rate_limit(workflow: Any) -> None:
    """No option turns it off. A limit that the user set stays.

    Under any limit, each finished job leaves a thread that wakes the scheduler once a second for
    the rest of the run. Within minutes, those threads take a whole core.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == DEFAULT_JOBS_AND_SECONDS:
        workflow.scheduler.job_rate_limiter = None


def hide_chatter(workflow: Any, *, while_alive: Thread) -> None:
    """Keep the lines about single jobs, which would bury the count of subjects, in the log only."""

    def is_shown(record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        if event in (LogEvent.JOB_FINISHED, LogEvent.PROGRESS):
            return not while_alive.is_alive()
        return event != LogEvent.JOB_STARTED and not str(record.msg).startswith(CHATTER)

    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler" and not workflow.output_settings.verbose:
            handler.addFilter(is_shown)
