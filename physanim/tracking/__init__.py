"""Tracking reference motion, after DeepMimic.

Start at `tracker`: what a policy observes, and how it acts. `adaptation` fits the reference to the ground, and `planes`
lays ground where there is no terrain. `task` adds episodes and rewards, on the `training_ground`. The reference comes
from `planners`, and `parameters` holds the constants of all these.
"""
