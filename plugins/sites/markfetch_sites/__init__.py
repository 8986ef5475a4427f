"""Plugins for the sites where generic extraction fails."""
