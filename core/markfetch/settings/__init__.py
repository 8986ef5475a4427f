"""Settings: defaults, then the YAML file, then the environment, then arguments."""

from markfetch.settings.base import CommaList, Section
from markfetch.settings.root import Settings

__all__ = ["CommaList", "Section", "Settings"]
