"""Creatures: bodies that nobody can capture, whose gaits are evolved.

Start at `creature`, which is a `body/` with a genome from `evolution/` and what it learned in `foraging/`. `controller`
steers one, `loops` exports its gait and `trials` measures it. `habitat/` serves a world of many. `files` and `method`
are what the commands call.
"""
