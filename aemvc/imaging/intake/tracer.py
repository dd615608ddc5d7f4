"""Refusing a PET whose own header names a tracer other than FDG."""

import re

from aemvc.imaging.intake.faults import Fault

# Headers also hold "unknown", "Solution" or just the isotope, so only a known name refuses a scan.
OTHER_TRACER = re.compile(
    r"florbeta|flutemetamol|flortaucipir|pittsburgh|amyloid|amyvid|neuraceq|vizamyl|tauvid"
    r"|av-?45|av-?1451|t-?807|mk-?6240|pi-?2620|nav-?4694|(?<![a-z])(pib|fbb|fbp|ftp|tau)(?![a-z])",
    re.IGNORECASE,
)


def check_tracer(name: str) -> None:
    if OTHER_TRACER.search(name):
        raise Fault(f"names the tracer {name.strip()!r}, not FDG")
