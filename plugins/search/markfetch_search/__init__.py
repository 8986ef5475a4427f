"""Plugins that search the web."""
