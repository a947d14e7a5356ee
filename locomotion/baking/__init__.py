"""A controller baked into clips for an ordinary state machine. Start at `animation_set`, which says what is made.

`takes` records the controller, `loops` and `transitions` cut clips from the takes, and `warping` makes their ends meet.
`synchronizing` gives the loops of a gait one length.
"""
