"""One table for each language that the generic reader reads."""
