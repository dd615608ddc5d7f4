"""Keeping the tables and the model that an upgrade is about to replace."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from aemvc.jobs.requests import REVISIONS, digest
from aemvc.jobs.run import Run
from aemvc.writing import checksum

NUMBERS = ("status.tsv", "features/*", "diagnosis/*", "paper/*")
CONTEXT = (
    *("run.json", "cohort.tsv", "skipped.tsv", "atlas/rois.tsv", "report/data_dictionary.json"),
    "subjects/*/features.tsv",
)


class Upgrade:
    """`redone` are the subjects with a finished stage of another revision."""

    def __init__(self, run: Run, redone: list[str]) -> None:
        self.out, self.redone = run.out, redone
        self.is_due = bool(redone or (run.last and run.last.get("revisions") != REVISIONS))
        self.folder = None
        if self.is_due and (numbers := self._files(NUMBERS)):
            # Named by their content, so that a run that is resumed does not keep them twice.
            key = digest([checksum(path) for path in numbers])[:8]
            version = run.last["versions"]["aemvc"] if run.last else "unknown"
            previous = self.out / "previous"
            self.folder = next(previous.glob(f"*-{key}"), previous / f"{version}-{key}")

    def notice(self) -> str:
        what = f"{len(self.redone):,} finished subjects" if self.redone else "their tables"
        kept = f" The old tables and model are kept in {self.folder}." if self.folder else ""
        return f"These results are from another version of aemvc, so a run redoes {what}.{kept}"

    def keep_old_results(self) -> None:
        if self.folder is None or self.folder.exists():
            return
        self.folder.parent.mkdir(exist_ok=True)
        partial = Path(mkdtemp(prefix=".partial-", dir=self.folder.parent)) / "copy"
        for path in self._files((*NUMBERS, *CONTEXT)):
            copy = partial / path.relative_to(self.out)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
        partial.rename(self.folder)
        partial.parent.rmdir()

    def _files(self, patterns: tuple[str, ...]) -> list[Path]:
        return [path for name in patterns for path in sorted(self.out.glob(name)) if path.is_file()]
