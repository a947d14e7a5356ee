"""Where a tracker's `reference` motion comes from.

`steering` runs a kinematic network, with `recovery` steps for a shove and `getting_up` after a fall. `selector` plays
`skills`, which are made from clips by `fitting` and `flights`.
"""
