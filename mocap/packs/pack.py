"""One character's takes, sorted into loops to train on, capture, and what is left out."""

from collections import defaultdict
from dataclasses import dataclass, replace

from mocap.base.errors import FootworkError, blaming
from mocap.clip import STEPPING, Clip
from mocap.dataset.skipped import Skipped, some
from mocap.dataset.sources import Source
from mocap.formats import read_armature
from mocap.rig.kinematics.legs import Legs
from mocap.rig.model import Rig
from mocap.rig.reading import as_settings, legs_show_without_skin
from mocap.root_motion import facing

from .choice import choose, rank
from .moves import CAPTURE, NOT_LOCOMOTION, SLIGHT, STILL, Examination, Move, left_by_overrides, with_crouches
from .scenes import Scene, is_pose, rig_of
from .takes import Take, takes_of
from .tiling import clips_of
from .transfer import Transfer

MUCH_CAPTURE = 30.0  # seconds of it, which are used however many loops there are

Verdicts = dict[Take, Move | str]  # each take's move, or why it is none


@dataclass(frozen=True, eq=False)
class Pack:
    loops: list[Clip]  # labelled, on the character's own body
    captured: list[Take]
    left_out: list[Skipped]
    takes: list[Take]  # all, with the loops that were found on timelines
    stepless: bool  # whether no take could be a loop of steps, even without the others


class _Examiner:
    """Of takes, on their character's body."""

    def __init__(self, scenes: list[Scene], rig: Rig, shortest: bool) -> None:
        self._rig, self._legs, self._shortest = rig, Legs(rig.body), shortest
        self._rest = rig.body_poses(rig.model.skeleton.rest)
        self._heading = float(facing(rig.body.roles, self._rest))
        self._transfers = {scene: Transfer(scene.joints, rig, scene is scenes[0]) for scene in scenes}

    def examine(self, takes: list[Take]) -> tuple[Verdicts, list[Take]]:
        """With the takes that seem to be capture. The way that the plainest steps go is the front for all."""
        verdicts, recorded = self._examine(takes, self._heading)
        steps = (move for move in verdicts.values() if isinstance(move, Move) and move.stride)
        plainest = min(steps, key=lambda move: (bool(move.take.title.way.imag), rank(move)), default=None)
        if plainest and abs(plainest.heading - self._heading) > SLIGHT:
            verdicts, recorded = self._examine(takes, plainest.heading)
        return with_crouches(verdicts, float(self._legs.skeleton.rest.positions[0, 1])), recorded

    def _examine(self, takes: list[Take], heading: float) -> tuple[Verdicts, list[Take]]:
        verdicts, recorded = Verdicts(), []
        for take in takes:
            transfer = self._transfers[take.scene]
            if transfer.lacking or not take.seconds:
                verdicts[take] = f"its file lacks {transfer.lacking[0]}" if transfer.lacking else "trim leaves nothing"
                continue
            try:
                with blaming(take.source.file):
                    poses = transfer(take.clip.poses[take.frames])
                    examination = Examination(take, poses, self._legs, self._rest, heading)
                    verdicts |= (parts := examination.verdicts(self._shortest))
                    trimmed = [p for p in parts if p.settings.trim != take.settings.trim and not left_by_overrides(p)]
                    verdicts |= self._examine(trimmed, heading)[0]
                    if (found := verdicts.get(take)) and not (isinstance(found, Move) and found.keyed):
                        recorded += [take] * examination.may_be_capture(isinstance(found, Move))
            except FootworkError as error:
                verdicts[take] = str(error).removeprefix(f"{take.source.file}: ")
        return verdicts, recorded

    def as_capture(self, takes: list[Take]) -> list[Take]:
        """Capture is read by its bare skeleton. Where only the skin shows the legs, as when the feet hang from the
        root, the takes are put on the body first.
        """
        if not takes or legs_show_without_skin(self._rig):
            return takes
        body, found = self._rig.body, []
        for take in takes:
            if len(take.clip) and not (transfer := self._transfers[take.scene]).lacking:
                source = replace(take.source, settings=replace(take.settings, body=as_settings(body)))
                take = replace(
                    take, source=source, clip=replace(take.clip, skeleton=body, poses=transfer(take.clip.poses))
                )
            found.append(take)
        return found


def find_pack(scenes: list[Scene], shortest: bool = True) -> Pack:
    """Of the files of one character, which comes first. With `shortest`, a loop that repeats itself gives one cycle."""
    character, takes = scenes[0].source, takes_of(scenes)
    left = {take: cause for take in takes if (cause := left_by_overrides(take))}
    captured = [take for take in takes if take.settings.loop is False and take not in left]
    undecided = [take for take in takes if take not in left and take not in captured]
    if not (undecided or (captured and scenes[0].skinned)):
        return _capture(character, takes, "")
    try:
        rig = rig_of(scenes)
    except FootworkError as error:
        return _capture(character, takes, character.file.name + str(error).removeprefix(str(character.file)))
    examiner = _Examiner(scenes, rig, shortest)
    verdicts, recorded = examiner.examine(undecided)
    moves = [move for move in verdicts.values() if isinstance(move, Move)]
    stepless, cause = not any(move.stride for move in moves), _why_no_steps(verdicts) * bool(undecided)
    loops = sum(move.keyed or move.take.seconds <= CAPTURE for move in moves)
    if recorded and (len(recorded) >= loops or sum(take.seconds for take in recorded) >= MUCH_CAPTURE):
        moves = [move for move in moves if move.keyed]
        settled = {move.take for move in moves} | {t for t in verdicts if t.title.other_act or is_pose(t.clip)}
        cause = f"much of its walking does not loop ({some([take.name for take in recorded])})"
        captured += _noted([take for take in verdicts if take.is_whole and take not in settled], cause)
    chosen, variants = choose(moves, rig.body)
    if not any(move.gait in STEPPING for move in chosen):
        pack = _capture(character, takes, cause)
        return replace(pack, captured=examiner.as_capture(pack.captured), stepless=stepless)
    used = {take.source.place for take in captured}
    left |= {take: why for take, why in verdicts.items() if isinstance(why, str) and take.source.place not in used}
    lines = _lines(character, left | variants)
    return Pack(clips_of(chosen, rig), examiner.as_capture(captured), lines, [*takes, *verdicts], False)


def _why_no_steps(verdicts: Verdicts) -> str:
    """With the cause for the take that is most plainly named as steps."""
    meant = [take for take in verdicts if take.title.kind not in (None, "idle", "jump") and not take.title.other_act]
    cause = "no take is a loop of walking or running"
    if not meant:
        return cause
    take = min(meant, key=lambda take: (take.title.change, take.title.kind == "crouch", take.title.extra_words))
    return f"{cause} ({take.name}: {verdict if isinstance(verdict := verdicts[take], str) else 'not used as one'})"


def _capture(character: Source, takes: list[Take], cause: str) -> Pack:
    """Where the takes could be meant as a pack, each says why it is not."""
    left = {take: STILL for take in takes if is_pose(take.clip) and not take.alone}
    left |= {take: left_by_overrides(take) for take in takes if take.settings.skip}
    captured = [take for take in takes if take not in left]
    named = [take for take in captured if not take.alone or take.title.kind]
    meant = len(named) > 1 or any(take.scene.skinned for take in named)
    return Pack([], _noted(captured, cause) if meant else captured, _lines(character, left), takes, True)


def _noted(takes: list[Take], cause: str) -> list[Take]:
    return [replace(take, source=replace(take.source, why_capture=cause)) for take in takes]


def _lines(character: Source, left: dict[Take, str]) -> list[Skipped]:
    names = defaultdict(list)
    for take, cause in left.items():
        names[cause].append(take.name)
    causes = sorted(names, key=lambda cause: (cause == STILL, cause == NOT_LOCOMOTION))
    return [Skipped(character.name, cause, names[cause]) for cause in causes]


def alone(clip: Clip, source: Source) -> tuple[Clip, Source]:
    """A take as it was read: one labelled cycle and a frame if it is a loop of steps, or else ready to be cleaned."""
    if not clip.take:
        return clip, source
    pack = find_pack([Scene.of(source, read_armature(source.file), [clip])], shortest=False)
    if len(pack.loops) == 1 and (loop := (tiled := pack.loops[0]).loop):
        return replace(tiled.cut(slice(loop.frames + 1)), notes=(*tiled.notes, f"is a loop: {loop}")), source
    take = next((take for take in pack.captured if take.clip.skeleton is not clip.skeleton), None)
    return (
        (take.clip, replace(source, settings=replace(source.settings, body=take.settings.body)))
        if take
        else (clip, source)
    )
