"""Joints' names in BVH, which has no rule for telling a name from a comment or a brace."""

import re

_QUOTED = re.compile(r'[^\S\n]*"((?:[^"\n]|"")*+)"(?=[^\S\n]*(?:$|\{|#|//))', re.MULTILINE)
_LONGEST = 2000  # characters, which keeps a file that is all on one line quick to read
_COMMENT = re.compile(r"(?<!\S)(?://|#(?!\d+\s*(?:$|[{#]|//))).*")  # a last word such as #2 is 3ds Max's numbering
_BRACE_BELOW = re.compile(r"\s*\{")
_BODY = re.compile(r"\{\s*(?:offset|channels|joint|end)\b", re.IGNORECASE)


def read_name(text: str, start: int) -> tuple[str, int]:
    """The name that follows a keyword, and the place where it ends.

    It is in quotes, or runs to a comment or the opening brace. If that brace is on the next line, others are its own.
    """
    if quoted := _QUOTED.match(text, start):
        return quoted[1].replace('""', '"'), quoted.end()
    line = text[start : start + _LONGEST].partition("\n")[0]
    name = _COMMENT.sub("", line)
    if _BODY.search(name) or not _BRACE_BELOW.match(text, start + len(line)):
        name = re.split("[{}]", name)[0]
    return " ".join(name.split()), start + len(name)


def spelled(name: str) -> str:
    """In quotes only if it would be misread without, as other programs take quotes for a part of the name."""
    return name if read_name(f" {name}\n{{", 0)[0] == name else '"' + name.replace('"', '""') + '"'
