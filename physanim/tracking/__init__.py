"""Tracking reference motion, after DeepMimic.

Start at `tracker`: what a policy observes, and how it acts. `task` adds episodes and rewards. The `reference` comes
from a planner: `selector` plays `skills` made from clips, and `steering` runs a kinematic network, with `recovery`
steps for a shove. `parameters` holds the constants of all these.
"""
