"""When two spellings are one id."""

import unicodedata


def folder_key(subject: str) -> str:
    """Equal for ids that share one folder on macOS and Windows drives."""
    return unicodedata.normalize("NFC", subject).casefold()


def loosely(name: str) -> str:
    """Equal for names that a spreadsheet or a hasty hand would confuse, such as 007 and 7."""
    return folder_key(name).removeprefix("sub-").lstrip("0")
