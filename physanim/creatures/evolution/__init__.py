"""Evolving gaits.

Start at `algorithm`, the genetic algorithm. A `genome` comes from `breeding` or `initial_gait`, is scored by `fitness`,
and is stored in `runs`. `crossing` makes a new body from two.
"""
