"""Asking a person: on the terminal, or through a parked request."""
