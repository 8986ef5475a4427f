"""Logs: on stderr, one line a message, with secrets removed."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from pydantic import BaseModel, SecretStr

from markfetch.host import Host

if TYPE_CHECKING:
    from markfetch.registry import Registered
    from markfetch.settings import Settings

PACKAGES = ("markfetch", "markfetch_extractors", "markfetch_sites", "markfetch_search", "markfetch_browsers")
MASK = "***"
# A shorter value, such as the cookie `consent=1`, would be found in every line.
MIN_SECRET_CHARS = 6

_PASSWORD = re.compile(r"://[^/\s:]*:([^/\s]+)@")
_SECRET_SHAPES = re.compile(
    r"""(?<=://)[^/\s]+(?=@)  # user and password
    | (?P<label>[?&][\w.%\[\]-]{1,64}=) [^&\s'"]+  # any query value: signed URLs give theirs many names
    | (?P<scheme>\bBearer\ ) [\w.~+/=-]+
    | (?P<header>\b(?i:authorization|cookie|api-key)['"]?(?::\ |,\ b?['"])) [^\n]+""",
    re.VERBOSE,
)
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        text = value.get_secret_value()
        parts = [*_PASSWORD.findall(text), *re.findall(r"(?:=|^Bearer |^Basic )([^;\s]+)", text)]
        yield from (form for part in (text, *parts) for form in (part, unquote(part), quote(part, safe="")))
    elif isinstance(value, BaseModel):
        yield from _secrets_in([field for _, field in value])
    elif isinstance(value, Mapping):
        yield from _secrets_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets_in(item)


class Redactor(logging.Formatter):
    """Masks each configured secret, and whatever has the shape of one, in messages and tracebacks."""

    def __init__(self, sections: Iterable[object]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        secrets = {secret for secret in _secrets_in(list(sections)) if len(secret) >= MIN_SECRET_CHARS}
        self._secrets = sorted(secrets, key=len, reverse=True)

    def formatMessage(self, record: logging.LogRecord) -> str:
        # Text from a page or a caller must not be able to forge a line.
        return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], super().formatMessage(record).rstrip())

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return _SECRET_SHAPES.sub(lambda found: "".join(found.groups("")) + MASK, text)


def host_with_logging(settings: Settings) -> Host:
    """For a process that is markfetch's own. Plugins log as they load, and their secrets are known only after."""
    _configure(settings)
    host = Host(settings)
    _configure(settings, host.plugins.plugins)
    return host


def _configure(settings: Settings, plugins: Iterable[Registered] = ()) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(Redactor([settings, *(plugin.settings for plugin in plugins)]))
    level = logging.getLevelNamesMapping()[settings.server.log_level.upper()]
    # Libraries stay at warnings: below that they print whole URLs, headers and tool arguments.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
    for package in PACKAGES:
        logging.getLogger(package).setLevel(level)
