"""Motion matching (Büttner and Clavet 2015): every tenth of a second, switch to the frame that best fits the query.

The `database` holds takes that `locomotion.augmentation` synthesises from the capture's steps, not the capture itself.
Start at `controller`, which plays them, and `search`, which has the features and their weights.
"""
