"""Steering by tokens, and learning to find food (Ogaki and Nakamura 2018).

Start at `forager`, which lives in a `field`. Its `dqn` picks `tokens` from `observations`. Its `sequence_maker` finds a
motion for each token among `variations` of the gait, beginning with `practice`.
"""
