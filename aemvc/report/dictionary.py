"""The data dictionary: what every column of every table in a results folder means."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from aemvc.imaging.limits import MEASURES
from aemvc.report.colours import region_title

SUFFIXES = {
    "_sd": "Standard deviation of {}, over the folds, halves or runs behind it",
    "_low": "Lower end of the 95% interval of {}",
    "_high": "Upper end of the 95% interval of {}",
}
PREFIXES = {
    "clustering_": "As {} in diagnosis/clustering.tsv",
    "liu2021_": "The {} that Liu et al. 2021 print for their own cohort, for comparison",
}
UNITS = {"_mm3": "mm^3", "_mm": "mm", "_ml": "ml", "_days": "days"}


def data_dictionary(regions: Sequence[Mapping[str, str]], suvr_unit: str) -> dict[str, Any]:
    """By path under the results: a description, and one of each column, in the table's order."""
    source = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    glossary = source["columns"] | {name: found.description for name, found in MEASURES.items()}
    groups = {name: text.split() for name, text in source["groups"].items()}
    groups |= {"MEASURES": list(MEASURES), "REGIONS": [region["column"] for region in regions]}
    units = source["units"] | {"pet_suvr": suvr_unit}
    tables = {}
    for path, table in source["tables"].items():
        own = table.get("own", {})
        columns = {}
        for word in table["columns"].split():
            for place, name in enumerate(groups.get(word, [word])):
                if word == "REGIONS":
                    feature = table["feature"]
                    text = f"{glossary[feature]}: {region_title(regions[place])}"
                    columns[name] = {"Description": text, "Units": units[feature]}
                else:
                    columns[name] = _entry(name, glossary | own, units)
        tables[path] = {"Description": table["about"], "Columns": columns}
    return tables


def _entry(name: str, glossary: Mapping[str, str], units: Mapping[str, str]) -> dict[str, str]:
    entry = {"Description": glossary.get(name) or _derived(name)}
    unit = units.get(name) or next((UNITS[end] for end in UNITS if name.endswith(end)), None)
    return entry | ({"Units": unit} if unit else {})


def _derived(name: str) -> str:
    for start, text in PREFIXES.items():
        if name.startswith(start):
            return text.format(name.removeprefix(start))
    for end, text in SUFFIXES.items():
        if name.endswith(end):
            return text.format(name.removesuffix(end))
    raise KeyError(f"dictionary.yaml does not describe the column {name}")
