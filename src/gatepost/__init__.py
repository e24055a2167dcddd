"""Gatepost lets AI agents work unattended: it stops only what cannot be undone."""

__version__ = "0.1.0"
__all__ = ["Event", "Gate", "Outcome", "Refused", "ToolFailed", "idempotency_key", "terminal"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.frameworks.library.approvers import terminal
    from gatepost.frameworks.library.gate import Gate, idempotency_key
    from gatepost.frameworks.library.outcomes import Event, Outcome, Refused, ToolFailed
else:
    # Every hook process imports this package, and has no use for these.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'gatepost' has no attribute {name!r}")
        from gatepost.frameworks.library import approvers, gate, outcomes

        return next(getattr(module, name) for module in (outcomes, approvers, gate) if hasattr(module, name))
