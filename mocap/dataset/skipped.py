"""What preprocessing left out, and why."""

from collections import defaultdict
from collections.abc import Sequence

from mocap.base.errors import FootworkError, at

MOST_CAUSES, MOST_NAMES = 20, 3  # in one message


class Skipped(str):
    """A line of the summary about some of a character's takes, which also holds their names and the cause apart."""

    cause: str
    takes: Sequence[str]

    def __new__(cls, character: str, cause: str, takes: Sequence[str]) -> "Skipped":
        names = ", ".join(take.removeprefix(f"{character}/") for take in takes)
        line = super().__new__(cls, at(character, f"{cause}: {names}"))
        line.cause, line.takes = cause, takes
        return line


def count_skipped(lines: Sequence[str]) -> int:
    return sum(len(line.takes) if isinstance(line, Skipped) else 1 for line in lines)


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMES]) + f" and {len(names) - MOST_NAMES} more" * (len(names) > MOST_NAMES)


def nothing_usable(lines: Sequence[str]) -> FootworkError:
    """Each cause once, after the files that have it."""
    files = defaultdict(list)
    for line in lines:
        file, _, cause = line.partition(": ")
        files[cause].append(file)
    causes = [at(some(names), cause) for cause, names in files.items()]
    more = f" | and {len(causes) - MOST_CAUSES} more causes" * (len(causes) > MOST_CAUSES)
    return FootworkError(" | ".join(causes[:MOST_CAUSES]) + more)
