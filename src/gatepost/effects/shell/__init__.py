"""Bash text to commands: a parser, and an interpreter that resolves what the text fixes."""
