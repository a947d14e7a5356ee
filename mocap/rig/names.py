"""What joints' names say. They are hints: artists misname, and some rigs have no names at all."""

import re
from functools import lru_cache

LEFT, RIGHT = "left|l", "right|r"
HELPERS = "ik|twist|roll|pole|target"  # joints that are no part of the body
TWISTS = "twist|roll"
ANKLES = "foot|ankle"
WRISTS = "hand|wrist|palm|fist"
COLLARS = "clavicle|clav|collar|collarbone|shoulder|scapula|pelvis|hip|hipjoint"  # between the trunk and a limb
KNEES = "knee|shin|calf|elbow|forearm"
FRONT = "front|fore|f"
GAITS = "(walk|run|jog|sprint|trot|canter|gallop)(n?ing)?"  # in the names of takes
BACKWARDS = "back|backwards?|bwd|b|reverse"
ARMS = "arm|upperarm|forearm|lowerarm|elbow|hand|wrist"
DRESSING = "skirt|cape|cloak|cloth|dress|coat|robe|hair|ears?|horn|wings?|fin|antenna|eye|breast|weapon|sword|shield"
HANGING = "cape|cloak|scarf|braid|ponytail|pigtail|twintail"
PROPS = "slot|handslot|socket|weapon|sword|shield|prop|item|gun|attach|hold"


@lru_cache(maxsize=4096)
def words(name: str) -> list[str]:
    """`mixamorig:LeftUpLeg` -> left, up, leg; `lfoot` -> l, foot."""
    spaced = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rsplit(":", 1)[-1])).lower()
    return re.sub(r"\b(left|right|l|r)(foot|ankle|hand|wrist|toe)", r"\1 \2", spaced).split()


def says(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words(name))


def side_of(name: str) -> int:
    """1 for left, -1 for right, and 0 if it does not say."""
    return says(name, LEFT) - says(name, RIGHT)


def sideless(name: str) -> str:
    """What a joint's name has in common with its twin's."""
    return " ".join(word for word in words(name) if not re.fullmatch(f"{LEFT}|{RIGHT}", word))
