"""Bodies: which joint is which, the rest pose, and the mesh. Start at `reading`, which makes a `model`'s rig.

`anatomy` finds the limbs and `roles` the rest, for capture too, which `calibration` then gives a rest pose. For a
skinned character, `hierarchy` goes by the `skin`, `fit` and `checks` measure it, and `glb` writes it with its motion.
"""
