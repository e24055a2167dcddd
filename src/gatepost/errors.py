"""The base of every failure that Gatepost expects."""


class GatepostError(Exception):
    """An expected failure. Its message is for people, and names the cause."""
