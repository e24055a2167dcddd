"""Credentials, keys, secret stores and identity."""
