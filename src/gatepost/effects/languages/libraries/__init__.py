"""What library functions do, shared among the languages."""
