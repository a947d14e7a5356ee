"""BVH. Start at `reader`, which puts together `hierarchy` and `motion`."""
