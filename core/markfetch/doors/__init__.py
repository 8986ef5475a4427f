"""The thin ways in: MCP, REST and the command line."""
