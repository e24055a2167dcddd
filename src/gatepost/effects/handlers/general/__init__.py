"""The reading of a program that has no entry, by the verbs and operands on its command line."""
