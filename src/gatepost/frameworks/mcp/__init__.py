"""`gatepost mcp`: the gate between any MCP client and a stdio server. It needs no SDK."""
