"""Copies of unsaved work, taken before a call destroys it. Only such a call imports this package."""
