"""What is written over a live scene: who has eaten most, and each creature's number above it."""

from collections.abc import Sequence

from locomotion.live_scene import Resident
from mocap.base.arrays import Floats

from .draw_list import ACCENT, GREY, PANEL, WHITE, DrawList

_MOST_LISTED = 10


def draw_scoreboard(draw_list: DrawList, title: str, residents: Sequence[Resident], followed: int | None) -> None:
    """`followed` is the number of the one to highlight."""
    em = draw_list.em
    ranked = sorted(residents, key=lambda each: -each.meals)
    shown = ranked[: min(_MOST_LISTED, int(0.3 * draw_list.height / em))]
    draw_list.box((0.8 * em, 0.8 * em, 16 * em, (4.9 + 1.3 * len(shown)) * em), PANEL, 0.5)
    draw_list.text(draw_list.fitted(title, 13.6 * em, 1.1), 1.6 * em, 2 * em, ACCENT, 1.1)
    rows = [(f"{len(ranked)} in the habitat", "meals", GREY)]
    for each in shown:
        rows.append((f"{each.number} {each.name}", str(each.meals), ACCENT if each.number == followed else WHITE))
    for row, (name, meals, colour) in enumerate(rows):
        middle = (3.7 + 1.3 * row) * em
        draw_list.text(draw_list.fitted(name, 10 * em), 1.6 * em, middle, colour)
        draw_list.text(meals, 15.2 * em, middle, colour, anchor=1)


def draw_name_tags(draw_list: DrawList, residents: Sequence[Resident], view_projection: Floats) -> None:
    for each in residents:
        points = each.pose.positions[0]
        x, y, _, depth = view_projection @ [points[:, 0].mean(), 1.3 * points[:, 1].max(), points[:, 2].mean(), 1]
        if depth > max(abs(x), abs(y)):
            across = (1 + x / depth) * draw_list.width / 2
            middle = (1 - y / depth) * draw_list.height / 2 - 0.5 * draw_list.em
            draw_list.text(str(each.number), across, middle, (*PANEL[:3], 1), 0.8, anchor=0.5)
