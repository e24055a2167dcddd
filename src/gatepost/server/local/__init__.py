"""The inbox of one machine, over its own ledger."""

from gatepost.server.local.inbox import LocalInbox

__all__ = ["LocalInbox"]
