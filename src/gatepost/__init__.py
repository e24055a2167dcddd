"""Gatepost lets AI agents work unattended: it stops only what cannot be undone."""

__version__ = "0.1.0"
__all__ = [
    "Event",
    "Gate",
    "Inbox",
    "InboxError",
    "Outcome",
    "Refused",
    "ToolFailed",
    "idempotency_key",
    "terminal",
]


def __getattr__(name: str) -> object:
    """The library loads on first use, since the hook's client imports this package too."""
    if name not in __all__:
        raise AttributeError(f"module 'gatepost' has no attribute {name!r}")
    from gatepost.frameworks.library import approvers, gate, inbox, outcomes

    modules = (outcomes, approvers, inbox, gate)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
