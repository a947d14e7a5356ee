"""Physics-based characters: simulated bodies, and the policies that move them.

Start at `controllers/`, which run a `trained_policy`; `tasks` sets up what one is trained on, and `trials/` tries it.
`policy_file` stores it, with the `parameters` that it depends on. `engine/` is MuJoCo, `humanoid/` a person's body,
`rl/` PPO, and `tracking/` and `swimming/` are the two tasks. `creatures/` evolves gaits for other bodies.
"""
