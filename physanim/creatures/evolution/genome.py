"""A genome: a sine wave for each muscle, or for each pair of them.

It is a row of genes: the tempo in strides a second, and then the FIELDS of each wave. A muscle's target is
`centre + amplitude * sin(2 pi (frequency * strides + offset))`, in degrees. A frequency is 1 or 2 waves a stride, so
every gait loops. The right one of a pair is the left one's mirror image: at the same time if `sync` is 1, and otherwise
half a stride later.
"""

from typing import Any

import numpy as np

from mocap.base.arrays import Floats
from mocap.base.documents import fields, number
from mocap.base.errors import FootworkError
from physanim.creatures.body.anatomy import Anatomy

FIELDS = ("amplitude", "frequency", "offset", "centre", "sync")
AMPLITUDE, FREQUENCY, OFFSET, CENTRE, SYNC = (slice(1 + field, None, len(FIELDS)) for field in range(len(FIELDS)))


def bounds(anatomy: Anatomy) -> tuple[Floats, Floats]:
    """The least and the greatest of each gene. A joint on the midline swings evenly to both sides."""
    muscles = anatomy.muscles
    ranges = muscles.ranges[muscles.firsts]
    paired = muscles.sides[muscles.firsts] != 0
    least, most = np.zeros((2, 1 + len(FIELDS) * len(muscles.waves)))
    least[0], most[0] = anatomy.species.tempo or np.round(np.array(anatomy.parameters.tempos) / anatomy.time_unit, 2)
    least[FREQUENCY], most[FREQUENCY] = 1, 2
    least[CENTRE], most[CENTRE] = ranges.T * (paired | (muscles.axes[muscles.firsts] == 0))
    most[AMPLITUDE] = np.ptp(ranges, axis=1) / 2
    most[OFFSET] = 1
    most[SYNC] = paired
    return least, most


def motions_of(anatomy: Anatomy, genes: Floats) -> Floats:
    """(..., muscles, TERMS) in degrees, from (..., genes)."""
    amplitude, frequency, offset, centre, sync = (
        genes[..., field][..., anatomy.muscles.wave_of] for field in (AMPLITUDE, FREQUENCY, OFFSET, CENTRE, SYNC)
    )
    angle = 2 * np.pi * (offset + frequency / 2 * (anatomy.muscles.sides < 0) * (1 - sync))
    waves = [amplitude * (frequency == each) * part(angle) for each in (1, 2) for part in (np.cos, np.sin)]
    return np.stack([centre, *waves], axis=-1) * anatomy.muscles.signs[:, None]


def table_of(anatomy: Anatomy, genes: Floats) -> dict[str, Any]:
    """What `genes_from` takes."""
    rows = genes[1:].reshape(-1, len(FIELDS)).tolist()
    waves = [dict(zip(FIELDS, row, strict=True)) | {"frequency": int(row[1]), "sync": bool(row[4])} for row in rows]
    return {"tempo": float(genes[0]), "muscles": dict(zip(anatomy.muscles.waves, waves, strict=True))}


def genes_from(anatomy: Anatomy, content: Any) -> Floats:
    given = fields(content, "genome", ("tempo", "muscles"))
    least, most = bounds(anatomy)
    genes = [number(given["tempo"], "genome.tempo", least[0], most[0])]
    muscles = fields(given["muscles"], "genome.muscles", anatomy.muscles.waves)
    for name in anatomy.muscles.waves:
        wave = fields(muscles[name], key := f"genome.muscles.{name}", FIELDS)
        if not isinstance(wave["sync"], bool):
            raise FootworkError(f"{key}.sync must be true or false")
        for field in FIELDS[:-1]:
            genes.append(number(wave[field], f"{key}.{field}", least[len(genes)], most[len(genes)]))
        if wave["frequency"] % 1:
            raise FootworkError(f"{key}.frequency must be 1 or 2 waves a stride")
        genes.append(wave["sync"] * most[len(genes)])
    return np.array(genes)
