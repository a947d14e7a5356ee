"""Bodies that nobody can capture: species, evolved gaits, foraging and a shared habitat."""
