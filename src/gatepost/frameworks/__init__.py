"""The gate in each Python framework, and in front of an MCP server."""
