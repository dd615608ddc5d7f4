"""Checking the settings, and expanding a preset."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from aemvc.bundle import ROOT
from aemvc.errors import InputError

PRESETS = {"paper": {"field_strength": [1.5], "pet_reference": "none"}}


def checked(config: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in the types of the schema. An unknown key or a bad value is an error."""
    schema = _read_yaml("workflow/schemas/config.schema.yaml")
    known = schema["properties"]
    for key in config.keys() - known.keys():
        guess = "".join(f" Did you mean {name}?" for name in get_close_matches(str(key), known, 1))
        raise InputError(f"There is no setting named {key}.{guess}")
    settings = {key: _typed(value, known[key]) for key, value in config.items()}
    if error := best_match(Draft202012Validator(schema).iter_errors(settings)):
        raise InputError(f"The setting {error.path[0]} is wrong: {error.message}.")
    defaults = _read_yaml("config.yaml")
    for key, value in PRESETS.get(settings["preset"], {}).items():
        if settings[key] not in (value, defaults[key]):
            raise InputError(f"The preset {settings['preset']} sets {key}. Drop one of the two.")
        settings[key] = value
    return settings


def _read_yaml(name: str) -> Any:
    return yaml.safe_load((ROOT / name).read_text(encoding="utf-8"))


def _typed(value: Any, rule: Mapping[str, Any]) -> Any:
    """Snakemake hands over the items of `--config key=[a,b]` as text, and `key=007` as a number."""
    kind = rule.get("type")
    if kind == "array":
        items = value.split(",") if isinstance(value, str) else value
        items = items if isinstance(items, list) else [] if items is None else [items]
        return [_typed(item, rule["items"]) for item in items]
    if kind == "string" and type(value) in (int, float):
        return str(value)
    if isinstance(value, str) and (kind in ("number", "boolean") or value == "null"):
        return yaml.safe_load(value)
    return value
