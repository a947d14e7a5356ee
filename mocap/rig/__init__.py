"""Bodies: which joint is which, the rest pose, and the mesh. Start at `reading`, which makes a `model`'s rig.

For a skinned character, `hierarchy` and `anatomy` go by the `skin`, and `fit` and `checks` measure it. `roles` and
`calibration` serve capture too, and `glb` writes a model with its motion.
"""
