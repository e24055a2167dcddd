"""Gatepost lets AI agents work unattended: it stops only what cannot be undone."""

__version__ = "0.1.0"
__all__ = ["Event", "Gate", "Outcome", "Refused", "ToolFailed", "idempotency_key", "terminal"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.api.approvers import terminal
    from gatepost.api.gate import Gate, idempotency_key
    from gatepost.api.outcomes import Event, Outcome, Refused, ToolFailed
else:
    # Every hook process imports this package, and has no use for these.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'gatepost' has no attribute {name!r}")
        from gatepost.api import approvers, gate, outcomes

        return next(getattr(module, name) for module in (outcomes, approvers, gate) if hasattr(module, name))
