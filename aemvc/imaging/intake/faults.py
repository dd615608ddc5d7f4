"""Telling the faults of a file from those of the machine."""

import errno
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aemvc.errors import ScanRejected

PATH_FAULTS = {
    errno.ENOENT: "does not exist",
    errno.ENOTDIR: "does not exist",
    errno.ENAMETOOLONG: "does not exist",
    errno.ELOOP: "is a link that leads back to itself",
    errno.EACCES: "may not be read",
}


class Fault(Exception):
    """What is wrong with a scan, worded to follow its path: "is cut short"."""


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn the faults of `path` into `ScanRejected`, and let all others through."""
    try:
        yield
    except Fault as fault:
        raise ScanRejected(f"{path} {fault}.") from None
    except EOFError:
        raise ScanRejected(f"{path} is cut short. Copy or download it again.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        if "Error -4 " in str(error):  # zlib's Z_MEM_ERROR
            raise MemoryError from error
        raise ScanRejected(f"{path} is corrupt ({error}). Copy or download it again.") from None
    except OSError as error:
        if error.errno not in PATH_FAULTS or error.filename != str(path):
            raise
        raise ScanRejected(f"{path} {PATH_FAULTS[error.errno]}.") from None
