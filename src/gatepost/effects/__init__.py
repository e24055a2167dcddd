"""What a call would do: commands, code and tool calls, read into effects.

Each folder imports only from those below it:

    catalog/    tables of programs by subject, and the dispatch from a name to its handler
    handlers/   programs whose reading takes real code, and the builders of table entries
    languages/  inline code, scripts and SQL
    engine/     the state of one analysis, and `Call`
    shell/      bash
"""

from gatepost.effects.engine.analysis import Reading
from gatepost.effects.reading import MAX_COMMAND_LENGTH, read_action

__all__ = ["MAX_COMMAND_LENGTH", "Reading", "read_action"]
