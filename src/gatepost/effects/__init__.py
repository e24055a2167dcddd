"""What a call would do: commands, code and tool calls, read into effects.

Each folder imports only from those below it:

    catalog/    programs as TOML by subject, its loader, and the dispatch from a name to its entry
    handlers/   programs whose reading takes real code, and what the forms of an entry are made of
    languages/  inline code, scripts and SQL
    engine/     the state of one analysis, and `Call`
    shell/      bash
"""

from gatepost.effects.engine.analysis import Reading
from gatepost.effects.reading import MAX_COMMAND_LENGTH, read_action

__all__ = ["MAX_COMMAND_LENGTH", "Reading", "read_action"]
