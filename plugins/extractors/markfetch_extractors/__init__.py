"""Plugins that turn a response into Markdown, and tidy the result."""
