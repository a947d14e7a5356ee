"""Numbers in text, as tools really spell them."""

import re
from pathlib import Path

from .errors import FootworkError, at, shown

MAX_VALUE = 1e9  # a larger number is some tool's mark for "no value"
_COMMENT = re.compile(r"(?<!\S)(?:#|//).*")
_NO_VALUE = re.compile(r"1[.,]#[a-z]+\d*|nan\(\w*\)|\*{3,}", re.IGNORECASE)  # from Windows' and Fortran's printf
_GLUED = re.compile(r"(?<=[\d.nNfF])(?=[-+][\d.nNiI])")
_DECIMAL_COMMA = re.compile(r"(?<!\S)([-+]?\d*),(\d+(?:[eE][-+]?\d+)?)(?!\S)")


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "#" in text or "//" in text else text


def plain_numbers(text: str) -> str:
    """Runs of numbers, respelled as `float` reads them and parted by spaces. Lines stay where they are."""
    text = _NO_VALUE.sub("nan", text.replace("\u2212", "-").replace(";", " "))
    text = _GLUED.sub(" ", text)
    return _DECIMAL_COMMA.sub(r"\1.\2", text).replace(",", " ") if "," in text else text


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return "_" not in word


def numbers(path: Path, line: int, what: str, text: str, count: int) -> list[float]:
    """Exactly `count` finite numbers, or an error that says what they were for."""
    words = plain_numbers(text).split()
    if len(words) != count or not all(is_number(word) and abs(float(word)) <= MAX_VALUE for word in words):
        wanted = "a finite number" if count == 1 else f"{count} finite numbers"
        raise FootworkError(at(path, f"{what} needs {wanted}, not {shown(text)}", line))
    return [float(word) for word in words]
