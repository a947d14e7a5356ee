"""Controllers side by side: measuring them, and showing the results as a table, as JSON and as a page."""
