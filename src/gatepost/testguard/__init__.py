"""Telling honest changes to tests from those that only make them pass."""
