"""Gather the parts of the paper's experiments into its tables."""

from pathlib import Path

from aemvc.jobs.cohort_tables import load_cohort
from aemvc.learn.paper_tables import write_paper_tables
from aemvc.learn.parts import paper_parts
from aemvc.learn.protocol import TASKS
from aemvc.learn.provenance import is_simulated, read_provenance
from aemvc.learn.results import load_parts


def run(mri: Path, pet: Path, cohort: Path, settings: dict, parts: Path, out: Path) -> None:
    people, protocol = load_cohort(mri, pet, cohort, settings)
    results = load_parts(parts, paper_parts(TASKS, protocol))
    write_paper_tables(out, people, protocol, results, simulated=is_simulated(read_provenance(mri)))
