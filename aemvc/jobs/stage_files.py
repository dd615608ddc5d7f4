"""The files that each stage may write, beside its status.json. It removes no others."""

from pathlib import Path

from aemvc.report.files import PICTURES


def _images(*stems: str) -> tuple[str, ...]:
    return tuple(f"{stem}.nii.gz" for stem in stems)


# By the stage's folder. Stages under work/ write the files that their rules declare.
STAGE_FILES = {
    "subjects/*/t1": ("t1.nii.gz", "grid.json"),
    "subjects/*/acpc": (
        *_images("brain", "head"),
        *("template_to_acpc.txt", "commissures_mm.txt", "../t1_to_acpc.txt"),
    ),
    "subjects/*/bias": _images("brain"),
    "subjects/*/regions": _images(
        *("labels", "parts", "grey", "white", "lesions", "cerebrum"),
        *("../labels_native", "../tissues_native"),
    ),
    "subjects/*/pet": _images("mean"),
    "subjects/*/pet_aligned": ("pet.nii.gz", "pet_to_t1.txt", "uptake.tsv"),
    "subjects/*/summary": (*PICTURES, "../features.tsv", "../pet_to_t1.txt"),
    "atlas": (
        *_images("template", "labels", "parts", "grey", "white"),
        *("rois.tsv", "commissures_mm.txt"),
    ),
    "demo/source": _images("head", "mask", "grey", "white", "parts", "labels"),
    "demo/simulated-*": _images("t1", "pet"),
    "work/cohort": ("cohort.tsv",),
}


def stage_files(folder: Path) -> dict[str, Path]:
    """Each file's path, by its name in the stage's record."""
    names = next((names for pattern, names in STAGE_FILES.items() if folder.match(pattern)), ())
    return {
        name: folder.parent / name.removeprefix("../") if name.startswith("../") else folder / name
        for name in names
    }
