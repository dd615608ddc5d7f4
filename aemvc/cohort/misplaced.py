"""What to tell a user whose input folder holds no cohort."""

from pathlib import Path

from aemvc.cohort.files import Skipped
from aemvc.errors import InputError
from aemvc.tables import WORKBOOK_SUFFIXES
from aemvc.wording import some


def nothing_found(root: Path, other_files: list[Path], skipped: list[Skipped]) -> InputError:
    """Say what is there, and name the folder or file that was probably meant."""
    paths = [*other_files, *(entry.path for entry in skipped if entry.path != root)]
    bids_roots = {
        folder.parent
        for path in [root / "-", *paths]
        for folder in path.parents
        if folder.name.startswith("sub-")
    }
    sheets = [path for path in other_files if path.suffix.lower() in (".csv", ".tsv")]
    if bids_roots:
        advice = f"A BIDS dataset starts at {some(sorted(bids_roots), 3)}: give that as input."
    elif any(path.suffix.lower() == ".zip" for path in other_files):
        advice = "Unpack the zip files first."
    elif sheets:
        advice = f"To use a sample sheet such as {sheets[0]}, give the file itself as input."
    elif books := [path for path in other_files if path.suffix.lower() in WORKBOOK_SUFFIXES]:
        advice = f"To use {books[0]} as a sample sheet, save it as CSV and give that file as input."
    else:
        advice = "For scans in any other layout, write a sample sheet with subject and t1."
    found = some(sorted(path.relative_to(root) for path in paths)) or "nothing"
    return InputError(
        f"{root} is not an ADNI download or a BIDS dataset. It holds {found}. {advice}"
    )
