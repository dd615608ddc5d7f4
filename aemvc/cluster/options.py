"""The options that ask SGE, PBS and LSF for one core. Where the user gives one, ours gives way."""

import re
from itertools import pairwise

Options = dict[str, str | None]

# Grid Engine limits address space, which libraries and threads reserve beyond what they use.
ADDRESS_SPACE_MARGIN_MB = 4000


def sge_options(mem_mb: int, minutes: int, theirs: list[str]) -> tuple[Options, list[str]]:
    wanted = {
        "h_rt": _clock(minutes),
        "mem_free": f"{mem_mb}M",
        "h_vmem": f"{mem_mb + ADDRESS_SPACE_MARGIN_MB}M",
    }
    ours = {"-terse": None, "-N": "aemvc", "-V": None, "-cwd": None, "-S": "/bin/sh", "-j": "y"}
    return ours | {"-o": "log"} | _resource_list(wanted, theirs), theirs


def pbs_options(mem_mb: int, minutes: int, theirs: list[str]) -> tuple[Options, list[str]]:
    """PBS Pro refuses a job-wide `mem` beside `select` or `place`. Torque knows neither."""
    wanted, memory = {"walltime": _clock(minutes)}, f"{mem_mb}mb"
    if "select" in _resources_named(theirs):
        theirs = [_with_memory_in_chunks(word, memory) for word in theirs]
    elif "place" in _resources_named(theirs):
        wanted["select"] = f"1:ncpus=1:mem={memory}"
    else:
        wanted["mem"] = memory
    ours: Options = {"-N": "aemvc", "-V": None, "-S": "/bin/sh", "-j": "oe", "-o": "log"}
    return ours | _resource_list(wanted, theirs), theirs


def lsf_options(mem_mb: int, minutes: int, theirs: list[str]) -> tuple[Options, list[str]]:
    ours: Options = {"-J": "aemvc", "-n": "1", "-o": "log", "-W": str(minutes), "-M": f"{mem_mb}MB"}
    if not re.search(r"rusage\[[^]]*\bmem\b", " ".join(theirs)):
        ours["-R"] = f"rusage[mem={mem_mb}MB]"
    return ours, theirs


def joined(ours: Options, theirs: list[str]) -> list[str]:
    """Ours, then theirs. Resource lists add up, and any other flag may be given only once."""
    kept = [pair for pair in ours.items() if pair[0] in ("-l", "-R") or pair[0] not in theirs]
    return [word for pair in kept for word in pair if word is not None] + theirs


def _resource_list(wanted: dict[str, str], theirs: list[str]) -> Options:
    named = _resources_named(theirs)
    left = [f"{name}={value}" for name, value in wanted.items() if name not in named]
    return {"-l": ",".join(left)} if left else {}


def _resources_named(words: list[str]) -> set[str]:
    """The names in every `-l a=1,b=2` and `-la=1`."""
    lists = [word for flag, word in pairwise(words) if flag == "-l"]
    lists += [word.removeprefix("-l") for word in words if word.startswith("-l")]
    return {item.partition("=")[0].strip() for text in lists for item in text.split(",")}


def _with_memory_in_chunks(word: str, memory: str) -> str:
    """`select=1:ncpus=1` becomes `select=1:ncpus=1:mem=...`, unless it has a `mem`."""

    def filled(match: re.Match[str]) -> str:
        chunks = match[2].split("+")
        return match[1] + "+".join(
            chunk if re.search("(^|:)mem=", chunk) else f"{chunk}:mem={memory}" for chunk in chunks
        )

    return re.sub(r"((?:^|^-l|,)\s*select=)([^,]+)", filled, word)


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}:00"
