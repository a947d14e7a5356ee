"""Goal-directed navigation over the step graph, in a navigation style. Start at `navigator`, the controller.

The decision process is a `scene`, the `moves` and a reward: the `features`, weighted by a `style`. `planning` solves it
by value iteration (`values`) and a beam search (`route`). `player` blends the route's steps into poses, or `driver`
turns it into commands for another controller. `learning` finds a style's weights by inverse reinforcement learning,
as the mean of a `posterior`.
"""
