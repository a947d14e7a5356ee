"""The constants of `step.rig.springs`, from a rig. Start at `records`.

`chains` guesses which joints swing and `tuning` says how, unless `vrm` reads both. `shapes` measures their skin.
"""
