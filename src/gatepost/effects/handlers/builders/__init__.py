"""Functions that build a table entry from a description of a program's usage."""
