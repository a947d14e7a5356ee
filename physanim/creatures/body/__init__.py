"""A creature's body.

Start at `species`, its description, which `rigs` can make from a skeleton. `anatomy` builds it, from `limbs`, `muscles`
and a `skeleton`, with the constants in `parameters`. `batch` simulates copies of it, `respawning` puts fallen ones back
on their feet, and `measures` scores their motion.
"""
