"""Commands on evolved creatures."""
