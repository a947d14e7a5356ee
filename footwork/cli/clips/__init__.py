"""Commands on clips and data sets."""
