"""Recorded motion. Start at `skeleton`, `pose` and `clip`, the types that every other package uses.

A file goes through `formats`, `cleanup` and `labels`, and `dataset` runs those steps and stores the result. `rig` knows
bodies, and `base` is the plumbing.
"""
