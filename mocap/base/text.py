"""Text files as tools really save them: any common encoding, line end and spelling of a number."""

import re
from collections import Counter
from pathlib import Path

import chardet

from .errors import FootworkError, at

MAX_BYTES = 1 << 30
MAX_VALUE = 1e9  # a larger number is some tool's mark for "no value"
_PACKED = {
    b"PK\x03\x04": "is a zip archive or a workbook; unpack it, or save it as text",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"Kaydara FBX Binary": "is a binary FBX, not text; its name must end in .fbx",
    b"\x00\x05\x16\x07": "is a macOS resource fork, not the file itself",
}
_COMMENT = re.compile(r"(?<!\S)(?:#|//).*")
_NO_VALUE = re.compile(r"1[.,]#[a-z]+\d*|nan\(\w*\)|\*{3,}", re.IGNORECASE)  # from Windows' and Fortran's printf
_GLUED = re.compile(r"(?<=[\d.nNfF])(?=[-+][\d.nNiI])")
_DECIMAL_COMMA = re.compile(r"(?<!\S)([-+]?\d*),(\d+(?:[eE][-+]?\d+)?)(?!\S)")


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    if not path.exists():
        raise FootworkError(at(path, "no such file"))
    try:
        if path.stat().st_size > max_bytes:
            raise FootworkError(at(path, f"is too large: the limit is {max_bytes >> 20:,} MB"))
        if path.is_file():
            raw = path.read_bytes()
        else:
            with path.open("rb") as stream:
                raw = stream.read(max_bytes + 1)
    except OSError as error:
        raise FootworkError(at(path, f"cannot be read: {error.strerror}")) from error
    if len(raw) > max_bytes:
        raise FootworkError(at(path, f"is too large: the limit is {max_bytes >> 20:,} MB"))
    return raw


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    return as_text(path, read_bytes(path, max_bytes))


def as_text(path: Path, raw: bytes) -> str:
    """The file's text, with every line end as a newline. Refuses what is plainly not the text that was meant."""
    for start, cause in _PACKED.items():
        if raw.startswith(start):
            raise FootworkError(at(path, cause, 1))
    found = chardet.detect(raw, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(raw) + 1)
    text = raw.decode(found["encoding"] or "utf-8", "replace").lstrip("\ufeff").rstrip("\0\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    opening = text[:1000].lstrip().lower()
    if not text or text.isspace():
        raise FootworkError(at(path, "empty file", 1))
    if opening.startswith("version https://git-lfs"):
        raise FootworkError(at(path, "is a Git LFS pointer; the real file was not downloaded (git lfs pull)", 1))
    if opening.startswith(("<!doctype html", "<html")):
        raise FootworkError(at(path, "is a web page; download the raw file instead", 1))
    if "\0" in opening:
        raise FootworkError(at(path, "is binary, not text", 1))
    return text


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


def unique(names: list[str]) -> tuple[str, ...]:
    """The second `Arm` becomes `Arm_2`, and a joint with no name `joint`."""
    taken, seen, made = set(names), Counter[str](), []
    for given in names:
        name = stem = given or "joint"
        while seen[name] or (name != given and name in taken):
            seen[stem] += 1
            name = f"{stem}_{seen[stem]}"
        seen[name] += 1
        made.append(name)
    return tuple(made)


def shown(text: str) -> str:
    """A piece of a file, made short and safe for a one-line message."""
    text = " ".join(text[:200].split())
    return repr(text if len(text) <= 40 else f"{text[:37]}...") if text else "nothing"
