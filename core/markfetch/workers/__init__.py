"""Processes for work that may hang, crash or exhaust memory."""
