"""Replies as text: YAML frontmatter, then Markdown."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from markfetch.errors import BlockedError, MarkfetchError

# JSON leaves these as they are, but YAML reads them as line breaks or refuses them.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLAIN_KEY = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z]\w{0,63}", re.ASCII)
_LOGIN = re.compile(r"^((?:[^/?#@]*//)?)[^/?#]*@")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def _scalar(value: object) -> str:
    if isinstance(value, bool | int):
        return json.dumps(value)
    if isinstance(value, float) and math.isfinite(value) and "e" not in repr(value):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_scalar, value))}]"
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", _as_json(_whole(str(value))))


def _whole(text: str) -> str:
    """Half a surrogate pair, which JSON sources can hold, cannot be written as UTF-8."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def frontmatter(fields: Mapping[str, object]) -> str:
    """Valid YAML whatever the values say. Empty fields are left out."""
    lines = (
        f"{key if _PLAIN_KEY.fullmatch(key) else _scalar(key[:100])}: {_scalar(value)}\n"
        for key, value in fields.items()
        if value not in (None, "", (), [])
    )
    return f"---\n{''.join(lines)}---\n"


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1", url, count=1)


@dataclass(frozen=True)
class Reply:
    fields: Mapping[str, object]
    body: str = ""
    is_error: bool = False

    @classmethod
    def of_error(cls, error: MarkfetchError, url: str | None = None) -> Self:
        wall = {"blocked": True, "reason": error.reason} if isinstance(error, BlockedError) else {}
        shown = url and without_login(url)[:500]
        return cls({"url": shown, "error": error.message, **wall}, error.hint, is_error=True)

    def __str__(self) -> str:
        return f"{frontmatter(self.fields)}\n{_whole(self.body)}" if self.body else frontmatter(self.fields)
