"""`python -m aemvc.jobs NAME --option=value ...` calls `run` in `aemvc.jobs.NAME`.

Each option is converted by the annotation of the parameter of that name: `Path` and `str` are
taken as they stand, and everything else is JSON.
"""

import ctypes
import gc
import json
import logging
import os
import sys
from importlib import import_module
from pathlib import Path

from aemvc.errors import InputError

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
)


def main(name: str, *arguments: str) -> None:
    # One thread a job, set before numpy loads: cores go to subjects, and sums keep their order.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("aemvc").setLevel(logging.INFO)
    _keep_freed_memory()
    if name not in ("t1", "pet"):
        # nibabel imports pydicom if it can, which doubles its own start-up.
        sys.modules["pydicom"] = None  # type: ignore[assignment]
    # Collecting garbage among the objects of torch's import costs time and finds nothing.
    gc.disable()
    run = import_module(f"aemvc.jobs.{name}").run
    gc.freeze()
    gc.enable()
    options = {}
    for argument in arguments:
        flag, _, text = argument.partition("=")
        key = flag.removeprefix("--").replace("-", "_")
        kind = run.__annotations__[key]
        options[key] = kind(text) if kind in (Path, str) else json.loads(text)
    try:
        run(**options)
    except InputError as error:
        sys.exit(f"Error: {error}")


def _keep_freed_memory() -> None:
    """Have glibc reuse large blocks, which it would otherwise fault in afresh for every array."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_TRIM_THRESHOLD, 256 * 2**20)
        mallopt(M_MMAP_THRESHOLD, 128 * 2**20)


if __name__ == "__main__":
    main(*sys.argv[1:])
