"""Reads the public page sets: each is an archive of `labels.jsonl` and `pages/ID.html`."""

import json
import re
import tarfile
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Label = dict[str, Any]

DATA = Path(__file__).resolve().parents[2] / "shared" / "corpus"
FOLDS = 5

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


def labelled_pages(archive: Path) -> list[tuple[Label, bytes]]:
    with tarfile.open(archive) as tar:
        files = {member.name: file.read() for member in tar if (file := tar.extractfile(member))}
    labels = map(json.loads, files["labels.jsonl"].splitlines())
    return [(label, files[f"pages/{label['id']}.html"]) for label in labels]


def words(text: str) -> list[str]:
    """As the scores count them: each Chinese or Japanese character is a word."""
    return _WORD.findall(text.lower())


def site_of(url: str) -> str:
    """About the registered domain, so that a site's subdomains fall together."""
    labels = (urlsplit(url).hostname or url).split(".")
    return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in ("co", "com", "org", "gov", "ac") else labels[-2:])


def fold_of(url: str) -> int:
    return zlib.crc32(site_of(url).encode()) % FOLDS
