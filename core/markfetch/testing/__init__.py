"""For testing plugins with no internet. The pytest fixture is in `markfetch.testing.fixtures`."""

from markfetch.testing.fakes import FakeBrowser, FakeSearch
from markfetch.testing.kit import EXTRACTORS, Kit
from markfetch.testing.site import Handler, Seen, Site

__all__ = ["EXTRACTORS", "FakeBrowser", "FakeSearch", "Handler", "Kit", "Seen", "Site"]
