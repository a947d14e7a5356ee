"""Feet on the ground. `ground` answers for heights, from the probes that `sampling` casts. `stepping` says which feet
are down, `back` pitches an animal, and `footlock` holds the feet, with `shins` keeping the legs apart.
"""
