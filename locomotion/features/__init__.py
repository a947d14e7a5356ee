"""What networks and motion matching are told, and what they give back.

Start at `layout`, which each file stores, and `encoder`, which works from it in training and at runtime alike.
"""
