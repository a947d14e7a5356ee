"""From a controller's pose to a rig's. `figure` runs `retargeting`, `hands`, `actions`, `looking` and `springs` in each
tick, and `bones` gives the joints of the rig's file.
"""
