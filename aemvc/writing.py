"""Writing a file so that a killed job leaves no half of it, and telling its content later."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once all of it is written."""
    partial = path.with_name(f".{path.name}.aemvc-partial")
    with partial.open("wb") as file:
        yield file
    partial.replace(path)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
