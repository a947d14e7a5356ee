"""Which joints are the legs and arms, in capture and in characters alike. Start at `limbs`.

A `figure` holds the evidence. `pairs` finds its left and right limbs, `support` and `stepping` which of them are legs,
`joints` their hips, knees and ankles, and `sides` the front. Names are only hints.
"""
