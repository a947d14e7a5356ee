"""The HIERARCHY half of a BVH file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from mocap.base.errors import FootworkError, at, shown
from mocap.base.numerals import numbers
from mocap.formats.limits import check_tree

from .names import read_name

_STARTS = [
    re.compile(r"^[^\S\n]*hierarchy(?=[^\S\n]*(?:$|#|//|root\b))", re.IGNORECASE | re.MULTILINE),
    re.compile(r"^[^\S\n]*(?=root\b)", re.IGNORECASE | re.MULTILINE),
]
_WORD = re.compile(r"(?:#|//).*|([{}]|[^\s{}]+)")
_CHANNEL = re.compile(r"([xyz])_?(position|rotation|scale)")
_KEYWORDS = {"{", "}", "", "offset", "channels", "root", "joint", "end", "endsite", "end_site", "motion"}


@dataclass
class Node:
    """A joint or an End Site. Each channel is (kind, axis, column of the rows)."""

    name: str
    parent: int
    is_site: bool
    offset: list[float] | None = None
    channels: list[tuple[str, int, int]] = field(default_factory=list)


class _Words:
    """A cursor on the words of the file, past comments. `word` is empty at the end."""

    def __init__(self, path: Path, text: str, start: int) -> None:
        self.path, self.text, self.matches = path, text, _WORD.finditer(text, start)
        self.word, self.key, self.start, self.line = "", "", 0, 1
        self.take()

    def take(self) -> str:
        taken = self.word
        found = next((match for match in self.matches if match[1]), None)
        self.word = found[1] if found else ""
        self.key = self.word.lower().rstrip(":")
        if found:
            self.line += self.text.count("\n", self.start, found.start())
            self.start = found.start()
        return taken

    def skip_to(self, place: int) -> None:
        self.matches = _WORD.finditer(self.text, place)
        self.take()

    def arguments(self, line: int) -> list[str]:
        """The rest of a statement. Past the end of its line, only numbers and channels can belong to it."""
        taken: list[str] = []
        while self.key not in _KEYWORDS and len(taken) < 100:
            if self.line != line and self.word[0] not in "+-.0123456789" and not _CHANNEL.fullmatch(self.key):
                break
            taken.append(self.take())
        return taken

    def error(self, cause: str, line: int | None = None) -> FootworkError:
        return FootworkError(at(self.path, cause, line or self.line))


def read_hierarchy(path: Path, text: str) -> tuple[list[Node], int]:
    """The nodes in file order, and the place in `text` just past the word MOTION."""
    start = next(filter(None, (pattern.search(text) for pattern in _STARTS)), None)
    if start is None:
        raise FootworkError(at(path, f"no HIERARCHY section: this is not BVH (it starts {shown(text)})", 1))
    words = _Words(path, text, start.end())
    nodes: list[Node] = []
    inside: list[int] = []
    joints = columns = 0
    while words.key != "motion" and words.word:
        key, line = words.key, words.line
        if key in ("root", "joint", "end", "endsite", "end_site"):
            if not inside and key != "root":
                raise words.error(f"{words.word} outside any ROOT: there is a closing brace too many above")
            if inside and nodes[inside[-1]].is_site:
                raise words.error(f"{words.word} inside an End Site: a closing brace is missing above")
            nodes.append(Node(_name(words), inside[-1] if inside else -1, key.startswith("end")))
            if not nodes[-1].is_site:
                joints += 1
                check_tree(path, joints, len(inside) + 1, line)
            inside.append(len(nodes) - 1)
        elif not inside:
            if key.startswith("frame") and nodes:
                raise words.error("no MOTION line above the frames")
            raise words.error(
                "a closing brace too many" if key == "}" else f"expected ROOT or MOTION, not {shown(words.word)}"
            )
        else:
            columns += _statement(words, nodes[inside[-1]], columns)
            if key == "}":
                inside.pop()
    if inside:
        reached = "MOTION reached" if words.word else "the file ends"
        raise words.error(f"{reached} with a brace open: {nodes[inside[-1]].name or 'a joint'} is not closed")
    if not nodes:
        raise words.error("the HIERARCHY has no ROOT")
    if not words.word:
        raise words.error("no MOTION section: the file ends after the hierarchy")
    return nodes, words.start + len(words.word)


def _name(words: _Words) -> str:
    """Take a node's opening, up to and with its brace."""
    keyword = words.word
    name, end = read_name(words.text, words.start + len(keyword))
    words.skip_to(end)
    if words.key == "site":
        words.take()
    if words.word != "{":
        raise words.error(f"expected an opening brace after {shown(f'{keyword} {name}')}")
    words.take()
    return "End Site" if keyword.lower().startswith("end") else name


def _statement(words: _Words, node: Node, column: int) -> int:
    """Take an OFFSET, a CHANNELS or a closing brace, and give the number of columns that it adds to a row."""
    key, line, word = words.key, words.line, words.take()
    if (key == "offset" and node.offset is not None) or (key == "channels" and node.channels):
        raise words.error(f"a second {word} for {node.name}", line)
    if key == "channels":
        node.channels = _channels(words, line, column)
        return len(node.channels)
    if key == "offset":
        node.offset = numbers(words.path, line, "OFFSET", " ".join(words.arguments(line)), 3)
    elif key != "}":
        raise words.error(f"expected OFFSET, CHANNELS, JOINT, End Site or a closing brace, not {shown(word)}", line)
    elif node.offset is None and node.parent >= 0 and not node.is_site:
        raise words.error(f"{node.name} has no OFFSET", line)
    return 0


def _channels(words: _Words, line: int, column: int) -> list[tuple[str, int, int]]:
    count, *names = " ".join(words.arguments(line)).replace(",", " ").split() or [""]
    if not (count.isdecimal() and len(count) < 10):
        raise words.error(f"CHANNELS needs a count, not {shown(count)}", line)
    channels = []
    for index, name in enumerate(names):
        known = _CHANNEL.fullmatch(name.lower())
        if known is None:
            raise words.error(f"unknown channel {shown(name)[1:-1]}", line)
        channels.append((known[2], "xyz".index(known[1]), column + index))
    if int(count) != len(names):
        raise words.error(f"CHANNELS says {count}, but {len(names)} are named", line)
    places = [axis for kind, axis, _ in channels if kind == "position"]
    if len(set(places)) < len(places):
        raise words.error("a position channel is named twice", line)
    return channels
