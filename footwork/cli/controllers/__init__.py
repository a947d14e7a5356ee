"""Commands that make, run and measure controllers."""
