"""Offline: a data set as the methods that are built from one see it.

`frames` is one table of them all, `steps` cuts it at the footfalls, and `quality` costs odd or feeble motion.
"""
