"""The `search` section. Backends add their own keys to it."""

from markfetch.settings.base import SharedSection


class SearchSettings(SharedSection):
    backend: str = "auto"
