"""A motion graph over a data set, and the controller that walks it."""
