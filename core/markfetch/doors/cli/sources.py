"""What `markfetch fetch` is given: URLs, files and standard input. No other door reads local files."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

from markfetch.errors import InvalidRequestError, TooLargeError
from markfetch.exchange import Response
from markfetch.reply import without_login

_LOOKS_LIKE_A_PATH = re.compile(
    r"(?!//)[./\\~].*|[a-z]:[/\\].*|(?!localhost\b)[^./:\[]+[/\\].*"
    r"|[^/:?]+\.(?:[xm]?html?|mht|md|txt|pdf|docx?|xlsx?|pptx?|rtf|od[tsp]|epub|csv|tsv|json|xml|ipynb)",
    re.IGNORECASE,
)


def local_path(source: str) -> Path | None:
    """None for a URL. A name that is plainly a file's is never sent to the network, even if the file is missing."""
    if source.lower().startswith("file:"):
        from urllib.request import url2pathname

        return Path(url2pathname(urlsplit(source).path))
    if re.match(r"\W*https?:", source, re.IGNORECASE):
        return None
    names = source, source.partition("#")[0]
    # A folder called example.com, left by an earlier run, must not hide the site.
    if name := next((name for name in names if os.path.exists(name) and not os.path.isdir(name)), None):  # noqa: PTH110, PTH112
        return Path(name)
    return Path(names[1]) if _LOOKS_LIKE_A_PATH.fullmatch(names[1]) else None


def shown(source: str) -> str:
    """For messages and saved records, which must not hold a password. A file's name may hold an @."""
    return source if local_path(source) else without_login(source)


def url_only(source: str) -> str:
    if local_path(source):
        raise InvalidRequestError(f"{source} names a file, and this takes a URL.", "`markfetch fetch` converts files.")
    return source


def read_bytes(path: Path | None, limit: int) -> bytes:
    """None is standard input."""
    try:
        if path is None:
            data = sys.stdin.buffer.read(limit + 1) if sys.stdin else b""
        elif path.is_dir():
            raise InvalidRequestError(f"{path} is a folder.", f"Name its files, as in {path / '*.html'}.")
        elif path.stat().st_size > limit:
            data = None
        else:
            with path.open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InvalidRequestError(f"Cannot read {path or 'standard input'}: {error.strerror}.") from None
    if data is None or len(data) > limit:
        raise TooLargeError(
            f"{path or 'Standard input'} is larger than {limit:,} bytes.", "The limit is extract.max_document_bytes."
        )
    return data


def read_local(path: Path | None, base_url: str, limit: int) -> Response:
    named = {"content-disposition": f'inline; filename="{quote(path.name, errors="replace")}"'} if path else {}
    return Response(base_url, read_bytes(path, limit), headers=named)
