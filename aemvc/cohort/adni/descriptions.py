"""What an ADNI image is, from its description as the tables, folders or file names spell it."""

import re
from functools import cache

_NEVER_T1 = re.compile(
    r"mask|segment|spatially|\b(harp|hhp|registered|t2|pd)\b|\bmpr (tra|cor|sag)\b|flair"
    r"|locali[sz]er|scout|survey|calibration|field ?map|phantom"
)
_T1 = re.compile(r"^(mpr|mt1)\b|mp ?rage|spgr")
_REPEAT = re.compile(r"rep[et]|\brpt\b|^mpr r\b")
_ACCELERATED = re.compile(r"accel|grappa|sense|asset|\bs2\b")
_NEVER_PET = re.compile(
    r"early|mask|warp|\bnorm\b|spatially|suvr|tx origin|transmission|\b(nac|no ?ac|ctac)\b"
)
# Other tracers put their name before the same text, so each must match from the start.
_PET_LEVELS = {
    "8mm": r"coreg avg std img and vox(el)? size? uniform (resolution|8 ?mm res)",
    "6mm": r"coreg avg std img and vox(el)? size? uniform 6 ?mm res",
    "standardized": r"coreg avg standardized image and voxel size",
    "averaged": r"co registered averaged",
    "dynamic": r"co registered dynamic",
}


@cache
def _words(description: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", description.lower()))


def is_t1(description: str) -> bool:
    words = _words(description)
    return bool(_T1.search(words)) and not _NEVER_T1.search(words)


def t1_rank(description: str, prefer_scaled_2: bool) -> tuple[int, bool, bool]:
    """Lower is better: the most corrected product, then unaccelerated, then not the repeat."""
    words = _words(description)
    scaled = [r"\bscaled\b(?! 2\b)", r"\bscaled 2\b"]
    steps = [*(scaled[::-1] if prefer_scaled_2 else scaled), r"\bn3m?\b", r"\bb1\b", r"gradwarp"]
    raw = len(steps) + ("nd" in words.split())
    step = next((i for i, pattern in enumerate(steps) if re.search(pattern, words)), raw)
    return step, bool(_ACCELERATED.search(words)), bool(_REPEAT.search(words))


def is_uptake_image(description: str) -> bool:
    """False for early frames, attenuation scans and images warped to a template."""
    return not _NEVER_PET.search(_words(description))


def pet_level(description: str) -> str:
    words = _words(description)
    return next((level for level, text in _PET_LEVELS.items() if re.search(text, words)), "raw")


def is_processed_fdg(description: str) -> bool:
    """ADNI's processed FDG is the one tracer whose description has no tracer word."""
    return any(re.match(text, _words(description)) for text in _PET_LEVELS.values())


def looks_like_pet(description: str) -> bool:
    return pet_level(description) != "raw" or bool(re.search(r"\bpet\b|fdg", _words(description)))
