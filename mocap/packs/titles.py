"""What the name of a take says that it is."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from mocap.clip import Gait
from mocap.rig.names import words

# Each kind of step, with its gait on two legs and on four. None leaves that to the footfalls.
STEPS: dict[str, tuple[Gait, Gait | None]] = {
    "walk": (Gait.WALK, Gait.WALK),
    "jog": (Gait.RUN, None),
    "run": (Gait.RUN, None),
    "sprint": (Gait.RUN, None),
    "pace": (Gait.WALK, Gait.PACE),
    "trot": (Gait.RUN, Gait.TROT),
    "canter": (Gait.RUN, Gait.CANTER),
    "gallop": (Gait.RUN, Gait.GALLOP),
}
_KINDS = {  # of those that a name has, the first counts
    "jump": "jump|leap|hop|fall|air|airborne",
    "crouch": "crouch|sneak|duck",
    **{kind: kind for kind in reversed(STEPS)},
    "strafe": "straf|sidestep|move|locomotion",
    "idle": "idl|stand|breath|wait",
}
_OTHER_ACTS = (
    "sit|lie|lying|lay|sleep|rest|kneel|eat|graz|drink|swim|fly|hover|driv|rid|climb|crawl|roll|dodg|slid|push|pull|danc|"
    "attack|melee|punch|kick|slash|stab|bite|block|shoot|reload|throw|cast|spell|hit|react|death|die|dying|dead|pose|"
    "stair|wall|ladder"
)
_CHANGES = "start|stop|end|land|turn|pivot|to|enter|exit"  # parts of a move, and not the whole of it
_PLAIN = (
    "loop|cycle|anim|animation|armature|action|take|mixamo|com|in|place|inplace|rm|root|motion|a|normal|standard|"
    "scene|all|clip|timeline|nla|track|default|unreal|vrma"
)
_WAYS = {
    "fwd|forwards?|front|f|fl|fr": 1,
    "bwd|bkwd|bck|back|backwards?|backpedal|reverse|bl|br": -1,
    "left|lft|l|fl|bl": 1j,
    "right|rgt|r|fr|br": -1j,
}
_SAYING = "|".join([*STEPS, _KINDS["strafe"], _KINDS["idle"], *_WAYS])  # no character is named so
SHARED = 0.75  # of a pack's names, that have a word which is the character's and not the take's


@dataclass(frozen=True)
class Title:
    kind: str | None  # one of STEPS, or jump, crouch, strafe or idle
    way: complex  # ahead and to the left; 0 if it does not say
    other_act: bool
    change: bool
    extra_words: int  # such as gun or formal

    @property
    def blank(self) -> bool:
        """Whether it says nothing, as `Take 001` does."""
        return not (self.kind or self.way or self.extra_words)


def short(take: str) -> str:
    """Without the armature and the layer that Blender and Maya put around it."""
    parts = [part for part in take.split("|") if not re.fullmatch(r"(base ?)?layer ?\d*", part, re.IGNORECASE)]
    return parts[-1] if parts else take


def _is(word: str, stems: str) -> bool:
    return bool(re.fullmatch(rf"({stems})(e|e?s|(.?)(ed|ing))?", word))


def _words(name: str) -> list[str]:
    return words(name.replace(":", " "))


def read_titles(names: list[str], character: str) -> list[Title]:
    """Of one pack's takes, less what they share and the `character`'s name: a Duck that walks is not crouching."""
    telling = [set(_words(name)) for name in set(names) if not read_title(name).blank]
    counts = Counter(word for said in telling for word in said)
    shared = {word for word, count in counts.items() if count >= max(2, SHARED * len(telling))}
    own = set(_words(character)) if len(telling) > 1 else set()
    lettered = counts["f"] > 0  # then B is back, and not the second of its kind
    ignored = {word for word in shared | own if not _is(word, _SAYING)}
    return [read_title(name, ignored, lettered) for name in names]


def read_title(name: str, ignored: Collection[str] = (), lettered: bool = False) -> Title:
    said = ["back" if lettered and word == "b" else word for word in _words(name) if word not in ignored]
    kind = next((kind for kind, stems in _KINDS.items() if any(_is(word, stems) for word in said)), None)
    way = sum(way for pattern, way in _WAYS.items() if any(re.fullmatch(pattern, word) for word in said))
    known = "|".join([*_KINDS.values(), _PLAIN, *_WAYS])
    return Title(
        kind,
        complex(way),
        other_act=any(_is(word, _OTHER_ACTS) for word in said),
        change=any(_is(word, _CHANGES) for word in said),
        extra_words=sum(not _is(word, known) for word in said),
    )
