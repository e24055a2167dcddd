"""Immutable values, errors, paths, text and redaction, which every other package shares."""
