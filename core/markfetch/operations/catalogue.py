"""Every operation, in the order that clients list them."""

from typing import Any

from markfetch.operations.base import Operation
from markfetch.operations.batch import BATCH
from markfetch.operations.crawl import CRAWL
from markfetch.operations.diff import DIFF
from markfetch.operations.fetch import FETCH
from markfetch.operations.links import LINKS
from markfetch.operations.raw import RAW
from markfetch.operations.search import SEARCH
from markfetch.operations.youtube import YOUTUBE_SEARCH

OPERATIONS: tuple[Operation[Any], ...] = (FETCH, BATCH, LINKS, RAW, SEARCH, DIFF, CRAWL, YOUTUBE_SEARCH)
