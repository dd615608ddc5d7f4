"""An invented BIDS dataset, whose images are empty files."""

import json


def write(root, name, content=""):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        json.dumps(content) if isinstance(content, dict) else content.replace(",", "\t")
    )
    return path


def scan(root, name):
    folders = [part for part in name.split("_") if part.startswith(("sub-", "ses-"))]
    kind = "pet" if name.endswith("pet") else "anat"
    return write(root, "/".join([*folders, kind, f"{name}.nii.gz"]))
