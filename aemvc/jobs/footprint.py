"""Where a run writes, and the checks that it writes over nothing of the user's."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from aemvc.bundle import ROOT
from aemvc.errors import InputError
from aemvc.jobs.requests import USER_ATLAS
from aemvc.jobs.run import Run
from aemvc.jobs.stage_files import stage_files
from aemvc.jobs.status import STATUS, last_record
from aemvc.ledger import Ledger
from aemvc.report.files import PACKED, report_files
from aemvc.tables import read_tsv
from aemvc.wording import some

FOLDER_MARK = ".snakemake_timestamp"


class Footprint:
    """`patterns` are the outputs and logs that the rules declare, with their wildcards."""

    def __init__(self, run: Run, patterns: Iterable[str]) -> None:
        # Only the demo writes the demo's scans. Any other run may read them.
        self.patterns = [p for p in patterns if run.simulated or run.demo not in Path(p).parents]
        self.run = run
        self.subjects = [person.subject for person in run.plan.people]

    def check(self) -> None:
        """Refuse what can be seen before the jobs are known, and before anything is written."""
        run = self.run
        self._check_inputs()
        if run.out.exists() and not run.last and not run.lock.exists():
            self._ledger(self._everything).check(self._everything)

    def claim(self, declared: Iterable[str]) -> None:
        """Called with the files of the jobs that are about to run."""
        paths = self._written_with(declared, self.subjects)
        self._ledger(paths).claim(paths)

    def seal(self, declared: Iterable[str]) -> None:
        """Called with the files of the jobs that have finished."""
        paths = self._written_with(declared, self.subjects)
        # The workflow's own records are nobody's to keep, and are moved about as it runs.
        Ledger(self.run.out).seal(p for p in paths if p.name != STATUS and p.suffix != ".log")

    def _ledger(self, paths: Collection[Path]) -> Ledger:
        ledger = Ledger(self.run.out)
        if self.run.last and not ledger.path.exists():
            # Results of 0.2.0 and before, or a copy that left out hidden files.
            ledger.adopt(self._all_files({*self.subjects, *self._earlier_subjects()}))
        # A stage's record vouches for its files, wherever its folder was copied from.
        for folder in (path.parent for path in paths if path.name == STATUS):
            if record := last_record(folder):
                files = stage_files(folder)
                ledger.adopt([folder / STATUS, *(files[n] for n in record["files"] if n in files)])
        return ledger

    def _earlier_subjects(self) -> list[str]:
        status = self.run.out / "status.tsv"
        rows = read_tsv(status) if status.exists() else []
        folders = self.run.out.glob(f"subjects/*/*/{STATUS}")
        return [row.get("subject", "") for row in rows] + [path.parts[-3] for path in folders]

    @cached_property
    def _everything(self) -> set[Path]:
        return self._all_files(self.subjects) | {*self.run.own_files}

    def _all_files(self, subjects: Collection[str]) -> set[Path]:
        """What any target may write for these subjects."""
        declared = []
        for pattern in self.patterns:
            if "{subject" in pattern:
                before, after = re.split(r"\{subject[^}]*\}", pattern)
                declared += [f"{before}{subject}{after}" for subject in subjects]
            elif "{" in pattern:
                inside = Path(pattern).relative_to(self.run.out).as_posix()
                declared += map(str, self.run.out.glob(re.sub(r"\{[^}]*\}", "*", inside)))
            else:
                declared.append(pattern)
        return self._written_with(declared, subjects)

    def _written_with(self, declared: Iterable[str], subjects: Collection[str]) -> set[Path]:
        return {path for name in declared for path in self._beside(Path(name), subjects)}

    def _beside(self, output: Path, subjects: Collection[str]) -> Iterator[Path]:
        """A declared file, and those that its job writes without telling Snakemake."""
        run = self.run
        if output.parent == run.packed:
            yield from (output / name for name in (*PACKED[output.name], FOLDER_MARK))
            yield from output.glob("*")
            return
        yield output
        if output.name == STATUS:
            yield from stage_files(output.parent).values()
        elif output.name == "index.html":
            yield from report_files(output.parent, subjects)
        elif output == run.sheet and not run.cohort_request["edited_in_place"]:
            yield from (run.out / "cohort.tsv", run.out / "skipped.tsv", run.sheet_as_written)

    def _check_inputs(self) -> None:
        run = self.run
        root = Path(os.path.realpath(run.out))
        files = [run.config[key] for key in ("exclusions", *USER_ATLAS)]
        files += [*run.config["tables"], ROOT / "atlas" / "rois.tsv"]
        scans = [scan.path for p in run.plan.people for scan in (p.t1, p.pet) if scan]
        if run.simulated:
            scans = []
        else:
            files.append(run.config["input"])
        inside = {
            given: run.out / real.relative_to(root)
            for given in filter(None, (*files, *scans))
            if (real := Path(os.path.realpath(given))).is_relative_to(root)
        }
        if not inside:
            return
        folders = {path.parent for path in self._everything}
        stages = {path.parent for path in self._everything if path.name == STATUS}
        in_the_way = {given for given, path in inside.items() if path in self._everything}
        # A file that joins a scan's folder can become part of that scan.
        in_the_way |= {
            scan
            for scan in inside.keys() & scans
            if inside[scan] in folders or not stages.isdisjoint(inside[scan].parents)
        }
        if in_the_way:
            raise InputError(
                f"This run would write where its own input lies: {some(in_the_way, 3)}. Nothing "
                f"was changed. Set output to another folder than {root}."
            )
