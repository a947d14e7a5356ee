"""Trials of what only a simulated character can fail at. Each is a hundred seeded `episodes`, side by side.

`table` picks them for a policy, from those of `steering`, `skills` and `swimming`.
"""
