"""What every controller shares. Start at `command` and `controller`, the interface, and `game_loop`, which users get.

In play: `step` has the per-frame kernels, and `batch` the records that they work on. `features` and `neural` run
networks and matching on those, and `adapter` any other controller. `retargeting` and `trajectory` make their constants.
`world`, `drivers`, `balance` and `inertialization` serve them all.

Offline: `analysis`, `augmentation`, `neural.training`, `baking` and `metrics`.
"""
