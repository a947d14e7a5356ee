"""The viewer's state as time passes. Nothing here draws. Start at `session`, which steps entries of a `playlist`.

Each controller on screen has a `viewport`, with its `player` (input to commands, with `pathfinding`), `history` and
`recorder`. `clock` is the fixed time step, `label_editor` corrects a clip, and `replanner` moves a navigator's goal.
"""
