"""The HTTP service: MCP and the REST API behind one gate."""
