"""Measuring a controller. It is run over `courses`, its `motion` is measured, and `scores` names the figures."""
