"""Motion matching: play recorded frames, and every tenth of a second move to the one that best fits what is wanted."""
