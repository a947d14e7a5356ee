"""Trained policies as controllers: `tracking` on land, and `swimming`. `simulated` has what the two share.

See `locomotion.controller`.
"""
