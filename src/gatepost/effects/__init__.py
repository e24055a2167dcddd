"""What a call would do: commands, code and tool calls, read into effects."""

from gatepost.effects.analysis import Reading, read_action

__all__ = ["Reading", "read_action"]
