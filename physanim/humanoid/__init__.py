"""A person's simulated body.

Start at `body`, which fits twelve parts to a skeleton. `parameters` holds their sizes, limits and PD gains, `geometry`
gives them collision geometry and a simulation, and `state` encodes their motion for a policy.
"""
