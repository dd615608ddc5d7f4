"""What an ADNI image is, from its description as the tables, folders or file names spell it."""

import re
from functools import cache

_NEVER_T1 = re.compile(
    r"mask|segment|spatially|\b(harp|hhp|registered|t2|pd)\b|\bmpr (tra|cor|sag)\b|flair"
    r"|locali[sz]er|scout|survey|calibration|field ?map|phantom"
    r"|\bt1 ?(map|rho)|spine|\b(gad|gd|post ?contrast|2d|t?se|fse)\b"
)
_PROTOCOL_T1 = re.compile(r"^(mpr|mt1)\b|mp ?rage|spgr")
_OTHER_T1 = re.compile(r"\b(3d)?t1w?\b|bravo")
# ADNI4 tries out compressed sensing, which GE calls HyperSense.
_EXPERIMENTAL = re.compile(
    r"\b[ch]s( ?\d+x?| ?mp ?rage)?\b|compress|hyper ?sense|\b(wip|wave)\b|ultra"
)
_REPEAT = re.compile(r"rep[et]|\brpt\b|^mpr r\b")
_ACCELERATED = re.compile(r"accel|grappa|sense|asset|\bs2\b")
_NEVER_PET = re.compile(
    r"early|mask|warp|\bnorm\b|spatially|suvr|tx origin|transmission|\b(mu ?map|mip)\b"
    r"|\b(nac|no[nt]? ?(ct ?)?ac)\b|uncorr|\bno[nt]? ?att"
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


@cache
def is_t1(description: str, weighting: str | None) -> bool:
    """`weighting` is a table's `series_type`, which vouches for a name that tells nothing."""
    words = _words(description)
    is_named = _PROTOCOL_T1.search(words) or _OTHER_T1.search(f"{words} {_words(weighting or '')}")
    return bool(is_named) and not _NEVER_T1.search(words)


@cache
def t1_drawbacks(description: str) -> tuple[str, ...]:
    return ("a fast, experimental scan",) * bool(_EXPERIMENTAL.search(_words(description)))


@cache
def t1_rank(
    description: str, *, prefer_scaled_2: bool, prefer_accelerated: bool
) -> tuple[int, ...]:
    """Lower is better: the standard scan, its most corrected product, and not the repeat."""
    words = _words(description)
    scaled = [r"\bscaled\b(?! 2\b)", r"\bscaled 2\b"]
    steps = [*(scaled[::-1] if prefer_scaled_2 else scaled), r"\bn3m?\b", r"\bb1\b", r"gradwarp"]
    raw = len(steps) + ("nd" in words.split())
    step = next((i for i, pattern in enumerate(steps) if re.search(pattern, words)), raw)
    return (
        bool(_EXPERIMENTAL.search(words)),
        not _PROTOCOL_T1.search(words),
        step,
        bool(_ACCELERATED.search(words)) != prefer_accelerated,
        bool(_REPEAT.search(words)),
    )


@cache
def is_uptake_image(description: str) -> bool:
    """False for early frames, attenuation scans, uncorrected images and those in a template."""
    return not _NEVER_PET.search(_words(description))


@cache
def pet_level(description: str) -> str:
    words = _words(description)
    return next((level for level, text in _PET_LEVELS.items() if re.search(text, words)), "raw")


@cache
def is_processed_fdg(description: str) -> bool:
    """ADNI's processed FDG is the one tracer whose description has no tracer word."""
    return any(re.match(text, _words(description)) for text in _PET_LEVELS.values())


def looks_like_pet(description: str) -> bool:
    return pet_level(description) != "raw" or bool(re.search(r"\bpet\b|fdg", _words(description)))
