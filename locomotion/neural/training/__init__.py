"""Training a network. `loop` reads from top to bottom, and `losses` has every term and its weight."""
