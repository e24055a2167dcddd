"""The hosts' own tools whose reading takes more than one argument."""

from __future__ import annotations

from gatepost.effects.handlers.tools import claude_code, hermes
from gatepost.effects.handlers.tools.arguments import Reader, read_resource

_RESOURCES = ("ReadMcpResourceTool", "ReadMcpResourceDirTool", "read_mcp_resource", "FetchMcpResource")

READERS: dict[str, Reader] = claude_code.READERS | hermes.READERS | dict.fromkeys(_RESOURCES, read_resource)
