"""Facts about the disk and git."""
