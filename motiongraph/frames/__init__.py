"""The graph's frames: which are `usable`, the `distance` between two, their `neighbours`, and their `traits`."""
