"""Saving fitted objects as plain arrays and JSON in one .npz file. Loading runs no code from it."""

import json
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from aemvc.errors import InputError
from aemvc.writing import whole_file

# Raise it whenever a stored class gains, loses or changes the meaning of an attribute.
FORMAT_VERSION = 1
MAX_BYTES = 8 * 2**30


def save(path: Path, content: object) -> None:
    arrays: dict[str, Any] = {}

    def encode(value: object) -> dict[str, object]:
        if isinstance(value, np.ndarray):
            arrays[key := str(len(arrays))] = value
            return {"array": key}
        if isinstance(value, np.generic):
            return {"number": value.item()}
        return {"object": type(value).__name__, "attributes": vars(value)}

    tree = json.dumps(content, default=encode).encode()
    with whole_file(path) as file:
        np.savez_compressed(
            file, format_version=FORMAT_VERSION, tree=np.frombuffer(tree, np.uint8), **arrays
        )


def load(path: Path, classes: Collection[type]) -> Any:
    """What `save` wrote, with tuples as lists. Only objects of `classes` are rebuilt."""
    by_name = {cls.__name__: cls for cls in classes}

    def decode(node: dict[str, Any]) -> object:
        if node.keys() == {"array"}:
            return arrays[node["array"]]
        if node.keys() == {"number"}:
            return node["number"]
        if node.keys() == {"object", "attributes"}:
            instance: object = object.__new__(by_name[node["object"]])
            vars(instance).update(node["attributes"])
            return instance
        return node

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise InputError(f"{path} unpacks to {size} bytes; the limit is {MAX_BYTES}.")
        with np.load(path, allow_pickle=False) as arrays:
            if (version := int(arrays["format_version"])) != FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {version}, and this aemvc reads version "
                    f"{FORMAT_VERSION}. Fit the model again, or use the aemvc that wrote it."
                )
            return json.loads(arrays["tree"].tobytes(), object_hook=decode)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or was not written by aemvc: {error}") from None
