"""Rebuilds the content-selection model from public data. See docs/extraction.md."""
