"""What a POSIX shell does to arguments, and Windows shells leave to the program.

click would do it to every argument, and fill in variables too: a search for `%API_KEY%` would send the key, and the
selector `*` would become the folder's files.
"""

import glob
import os
from collections.abc import Iterable


def with_home_expanded(arguments: Iterable[str]) -> list[str]:
    return [os.path.expanduser(each) if each.startswith(("~/", "~\\")) else each for each in arguments]  # noqa: PTH111


def with_wildcards_expanded(sources: Iterable[str]) -> tuple[str, ...]:
    """A pattern that matches no file stays as it is, since it may be a URL."""

    def matches(source: str) -> list[str]:
        if "://" in source or not {"*", "?"} & set(source):
            return []
        # Brackets are ordinary characters in a Windows name.
        return sorted(glob.glob(source.replace("[", "[[]"), recursive=True))  # noqa: PTH207

    return tuple(name for source in sources for name in matches(source) or [source])
