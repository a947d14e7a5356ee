"""Text files as tools really save them: any common encoding and line end."""

from pathlib import Path

from .errors import FootworkError, at

MAX_BYTES = 1 << 30
_PACKED = {
    b"PK\x03\x04": "is a zip archive or a workbook; unpack it, or save it as text",
    b"\x1f\x8b": "is compressed with gzip; unpack it first",
    b"Kaydara FBX Binary": "is a binary FBX, not text; its name must end in .fbx",
    b"\x00\x05\x16\x07": "is a macOS resource fork, not the file itself",
}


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
    import chardet  # 8 MB, which a game that reads no text is spared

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
