"""The words of a BIDS label, which may not hold spaces or punctuation."""

import re

_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def split_words(label: str) -> list[str]:
    """`postOp6m` gives post, op, 6 and m."""
    return [word.lower() for word in _WORD.findall(label)]
