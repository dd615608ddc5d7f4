import json
import sys
from pathlib import Path

from aemvc.bundle import ROOT


configfile: ROOT / "config.yaml"


PYTHON = sys.executable
OUT = Path(config["output"])


def settings(*keys, **more):
    """Some settings as JSON. A function, since Snakemake reads braces in text as wildcards."""
    return lambda wildcards: json.dumps({key: config[key] for key in keys} | more, sort_keys=True)
