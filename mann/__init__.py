"""The mode-adaptive network: its gate and its defaults."""
