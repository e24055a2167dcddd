"""The base of every failure that Gatepost expects."""


class GatepostError(Exception):
    """An expected failure. Its message is for people, and names the cause."""


class PolicyError(GatepostError):
    """A policy file cannot be used. The message starts with the file's path."""


class NoAnswer(GatepostError):
    """A reviewer or a server gave no usable answer."""
