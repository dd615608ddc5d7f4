"""Telling FDG from the amyloid and tau tracers, by name."""

import re

_FDG = re.compile(r"fdg|fl\w*d(e|es)?oxyglucose", re.IGNORECASE)
_OTHER = re.compile(
    r"florbeta|flutemetamol|flortaucipir|pittsburgh|amyloid|amyvid|neuraceq|vizamyl|tauvid"
    r"|av[-_ ]?45|av[-_ ]?1451|t[-_ ]?807|mk[-_ ]?6240|pi[-_ ]?2620|nav[-_ ]?4694"
    r"|(?<![a-z])(pib|fbb|fbp|ftp|tau)(?![a-z])",
    re.IGNORECASE,
)


def names_fdg(text: str) -> bool:
    return bool(_FDG.search(text))


def names_other_tracer(text: str) -> bool:
    """Headers also hold "unknown", "Solution" or just the isotope, so only known names count."""
    return bool(_OTHER.search(text))
