"""Swimming.

Start at `swimmers`: what a policy observes, and how it acts on a keyed `stroke`, in `water`. `task` adds episodes and
rewards, and `parameters` holds the constants.
"""
