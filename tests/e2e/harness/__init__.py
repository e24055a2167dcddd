"""Drives real agent clients offline, against a scripted model."""
