"""Drivers make the commands of a run: from `scripts`, along `paths`, as a `crowd`, or by a random `stick`."""
