"""The MCP server: a table of tools, each passed on to one of the daemon's operations."""
