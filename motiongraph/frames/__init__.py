"""The graph's frames: which are `usable`, the `distance` between two, and the `traits` of each."""
