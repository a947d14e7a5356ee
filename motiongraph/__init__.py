"""Motion graphs (Kovar, Gleicher and Pighin 2002). Start at `build`, which makes a `graph`, and its `controller`.

`steps` is a second, coarser graph of whole steps, over which `navigation` plans.
"""
