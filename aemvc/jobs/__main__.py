"""`python -m aemvc.jobs NAME --option=value ...` calls `run` in `aemvc.jobs.NAME`.

Each option is converted by the annotation of the parameter of that name: `Path` and `str` are
taken as they stand, and everything else is JSON.
"""

import json
import logging
import os
import sys
from importlib import import_module
from pathlib import Path

from aemvc.errors import InputError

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
    run = import_module(f"aemvc.jobs.{name}").run
    options = {}
    for argument in arguments:
        flag, _, text = argument.partition("=")
        key = flag.removeprefix("--").replace("-", "_")
        kind = run.__annotations__[key]
        options[key] = kind(text) if kind in (Path, str) else json.loads(text)
    try:
        run(**options)
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
