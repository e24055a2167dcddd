"""Passkeys: logging in with one, signing answers, and who may add another."""
