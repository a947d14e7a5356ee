"""Data sets. `prepare` takes one clip through every step, `pipeline` does so for many, and `file` stores them."""
