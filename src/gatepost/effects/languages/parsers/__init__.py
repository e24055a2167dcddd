"""Parsers that turn other languages into Python's syntax tree."""
