"""A clip's labels. `contacts` come first, `phase` and `gaits` follow from them, and `corrections` has the last word."""
