"""From a clip as it was read to metres, Y up and 60 frames a second.

`repair` mends one clip, with `jitter`. `actors` then measures all of one body's clips together, with `units`, `rates`,
`in_place` and `tilt`. Last, `drift` steadies a root that wanders, and `height_loss` a floor that jumps.
"""
