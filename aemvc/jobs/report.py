"""The cohort page and every subject's page, in one job."""

from pathlib import Path

from aemvc.cohort.selection import read_exclusions
from aemvc.jobs.outcome import read_outcome
from aemvc.ledger import Ledger
from aemvc.report.cohort import Cohort
from aemvc.report.diagnosis import Diagnosis
from aemvc.report.pages import write_report


def run(results: Path, with_diagnosis: bool, out: Path) -> None:
    """`out` is the cohort page. Its folder receives everything else."""
    Ledger(results).clear(out.parent)
    cohort = Cohort(results)
    listed = cohort.run["settings"]["exclusions"]
    write_report(
        out.parent,
        cohort,
        Diagnosis(results / "diagnosis") if with_diagnosis else None,
        records_of=lambda subject: read_outcome(results / "subjects", subject.person).records,
        exclusions=read_exclusions(Path(listed)) if listed else [],
    )
