"""Write one simulated person's raw scans."""

from pathlib import Path

from aemvc.demo.people import NOTICE, PEOPLE, SEVERITY
from aemvc.demo.scans import Source, simulate_person
from aemvc.jobs.images import load, save
from aemvc.jobs.status import Findings, Record, stage


@stage()
def run(source: Path, request: Record, out: Path) -> Findings:
    person = PEOPLE[out.name]
    colin = Source(*(load(source / f"{name}.nii.gz") for name in Source._fields))
    t1, pet = simulate_person(colin, SEVERITY[person.diagnosis], person.seed)
    save(out / "t1.nii.gz", t1, step=1)
    if person.has_pet:
        save(out / "pet.nii.gz", pet, step=1)
    return Findings(notes=[NOTICE])
