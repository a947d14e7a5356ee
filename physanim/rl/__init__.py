"""Reinforcement learning, which knows nothing of bodies.

Start at `training`, the loop. It learns any `task` by `ppo`, from roll-outs that `workers` make with a `policy`.
`environment` offers a task to Gymnasium.
"""
