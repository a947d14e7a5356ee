"""Simulated bodies, and the policies that move them."""
