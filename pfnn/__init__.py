"""The phase-functioned network: its gate and its defaults."""
