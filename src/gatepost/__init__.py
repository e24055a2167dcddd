"""Gatepost lets AI agents work unattended: it stops only what cannot be undone."""

__version__ = "0.1.0"
