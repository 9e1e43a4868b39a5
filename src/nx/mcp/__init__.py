"""The fleet as an MCP server."""
