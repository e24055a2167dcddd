from gatepost.frameworks.library.approvers import terminal
from gatepost.frameworks.library.gate import Gate, idempotency_key
from gatepost.frameworks.library.inbox import Inbox, InboxError
from gatepost.frameworks.library.outcomes import Event, Outcome, Refused, ToolFailed

__version__: str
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
