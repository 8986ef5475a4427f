"""Search backends meet loopback servers only. Replies written here are synthetic; recordings are named so."""

import pytest

from markfetch import Plugin, SearchResult, SearchResults, hookimpl


class Backend:
    """Answers every search with `results`: (title, url, snippet) each, or an error to raise."""

    def __init__(self, results, name="fixed", priority=50):
        self.PLUGIN = Plugin(name=name, priority=priority)
        self.results, self.queries = results, []

    @hookimpl
    async def search(self, query):
        self.queries.append(query)
        if isinstance(self.results, Exception):
            raise self.results
        return SearchResults(tuple(SearchResult(*result) for result in self.results))


@pytest.fixture
def make_backend():
    return Backend


@pytest.fixture
def recorded(shared):
    return lambda name: (shared / "recorded" / name).read_bytes()
