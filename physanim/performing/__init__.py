"""One policy that performs any clip: the general tracker.

`clips` makes reference motion of clips, and `training_set` chooses and weighs those that it learns from. `supertrack`
trains it, and steering and getting up too, from a `replay` buffer. `performers` are bodies that play a clip, `search`
finds a way through where one falls, and `performance` takes a clip from its own skeleton to the body and back.
"""
