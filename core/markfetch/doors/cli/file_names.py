"""Where in a folder a page is saved. The names are safe on Windows, macOS and Linux alike."""

import re
import unicodedata
from hashlib import sha256
from urllib.parse import unquote, urlsplit

from markfetch.doors.cli.sources import local_path
from markfetch.net.urls import normalise

MAX_NAME_BYTES = 80
# Windows allows 260 characters for a path, the user's own folder included.
MAX_PATH_CHARS = 150

_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"(?:\.(?:[sx]?html?|php|aspx?|jsp))?(?:\.md)?$", re.IGNORECASE)


def file_name(source: str, *, distinct: bool = False) -> str:
    """`example.com/docs/install.md`. With `distinct`, or when the address does not fit a name, a digest is added."""
    if source == "-" or (path := local_path(source)):
        steps, rest = ["stdin" if source == "-" or path is None else path.name], ""
    else:
        parts = urlsplit(normalise(source))
        steps = [parts.netloc, *map(unquote, parts.path[1:].split("/"))]
        rest = unquote("-".join(filter(None, [parts.query, parts.fragment])))
    stem = "-".join(filter(None, [_PAGE_SUFFIX.sub("", steps[-1], count=1) or "index", rest]))
    # A folder must not take a name that a page may need.
    folders = [re.sub(r"(?i)\.md$", "_md", _safe(step)) for step in steps[:-1] if step]
    name = _safe(stem)
    while len("/".join([*folders, name])) > MAX_PATH_CHARS and folders:
        folders.pop()
        distinct = True
    digest = f"-{sha256(source.encode(errors='replace')).hexdigest()[:8]}" if distinct else ""
    return "/".join([*folders, f"{name}{digest}.md"])


def is_safe(name: str) -> bool:
    """Whether it names a Markdown file inside the folder."""
    return name.endswith(".md") and not re.search(r"(?:^|/)[./]|[\\:\x00]", name)


def folded(name: str) -> str:
    """Equal for names that some file system takes as the same."""
    return unicodedata.normalize("NFKC", name).casefold()


def _safe(text: str) -> str:
    kept = "".join(
        each if each in "._-" or unicodedata.category(each)[0] in "LMN" else "-"
        for each in unicodedata.normalize("NFC", text[:1000])
    )
    name = re.sub(r"-{2,}", "-", kept).encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(".-") or "_"
    return f"_{name}" if _RESERVED.fullmatch(name) else name
