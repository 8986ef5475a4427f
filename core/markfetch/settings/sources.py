"""Where values come from: the YAML file and the environment."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from markfetch.errors import SettingsError

Tree = dict[str, Any]

_JSON_START = re.compile(r'[\[{]\s*["\]}]')

# The host's short names. Plugins declare theirs. Each FORAGE_X is also read as MARKFETCH_X; later rows win.
SHORT_NAMES = {
    "FORAGE_API_KEYS": "auth.keys",
    "FORAGE_AUTH_ENABLED": "auth.enabled",
    "FORAGE_PROMPTS_CONFIG": "prompts.prompts_path",
    "FORAGE_SEARCH_DEFAULT_LANG": "search.default_lang",
    "FORAGE_EXTRACT_ENGINE": "extract.engine",
    "FORAGE_EXTRACT_MAX_DOCUMENT_BYTES": "extract.max_document_bytes",
    "FORAGE_EXTRACT_MAX_RESPONSE_BYTES": "extract.max_response_bytes",
    "FORAGE_EXTRACT_ALLOW_PRIVATE_IPS": "extract.allow_private_ips",
    "FORAGE_REQUIRE_MAX_CHARS": "extract.require_max_chars",
    "FORAGE_SEARCH_NAME": "tools.search_name",
    "FORAGE_EXTRACT_NAME": "tools.extract_name",
    "FORAGE_YOUTUBE_NAME": "tools.youtube_name",
    "FORAGE_CACHE_ENABLED": "cache.enabled",
    "PORT": "server.port",
    "FORAGE_PORT": "server.port",
    "FORAGE_HOST": "server.host",
    "FORAGE_LOG_LEVEL": "server.log_level",
    "CACHE_TTL_MS": "cache.extract.ttl",
    "FETCH_TIMEOUT_MS": "network.timeout",
    "RATE_LIMIT_PER_DOMAIN": "policy.rate_limit_per_domain",
    "COMPLIANCE_MODE": "policy.compliance_mode",
    "HONEST_UA": "policy.honest_ua",
    "BATCH_CONCURRENCY": "batch.concurrency",
    "BATCH_PER_DOMAIN": "batch.per_domain",
    "SNAPSHOT_DIR": "snapshots.dir",
    "SNAPSHOT_MAX_AGE_DAYS": "snapshots.max_age_days",
    "SNAPSHOTS_ENABLED": "snapshots.enabled",
    "SEARCH_BACKEND": "search.backend",
    "MARKFETCH_ALLOW_HOSTS": "network.allow_hosts",
    "MARKFETCH_REDIS_URL": "state.redis_url",
}


def merge(*trees: Mapping[str, Any]) -> Tree:
    """Later trees win, key by key."""
    merged: Tree = {}
    for tree in trees:
        for key, value in tree.items():
            both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
            merged[key] = merge(merged[key], value) if both else value
    return merged


def _nest(path: list[str], value: object) -> Tree:
    return {path[0]: _nest(path[1:], value) if path[1:] else value}


def spellings(short: str) -> list[str]:
    return list(dict.fromkeys([short, short.replace("FORAGE_", "MARKFETCH_")]))


def from_short_names(names: Mapping[str, str], environ: Mapping[str, str]) -> Tree:
    found = []
    for short, key in names.items():
        for name in spellings(short):
            if text := environ.get(name, "").strip():
                found.append(_nest(key.split("."), _seconds(name, text) if name.endswith("_MS") else text))
    return merge(*found)


def _seconds(name: str, milliseconds: str) -> float:
    try:
        return float(milliseconds) / 1000
    except ValueError:
        raise SettingsError(f"Bad settings: {name} must be a number of milliseconds.") from None


def from_long_names(environ: Mapping[str, str]) -> Tree:
    """Every MARKFETCH_SECTION__KEY. A list or a map is written as JSON."""
    found = []
    for name in _long_names(environ):
        text = environ[name].strip()
        try:
            value = json.loads(text) if _JSON_START.match(text) else text
        except ValueError:
            raise SettingsError(f"Bad settings: {name} is not valid JSON.") from None
        found.append(_nest(_long_path(name), value))
    return merge(*found)


def _long_names(environ: Mapping[str, str]) -> list[str]:
    return sorted(
        name for name, text in environ.items() if name.startswith("MARKFETCH_") and "__" in name and text.strip()
    )


def _long_path(name: str) -> list[str]:
    return name.removeprefix("MARKFETCH_").lower().split("__")


def config_path(named: str | os.PathLike[str] | None, environ: Mapping[str, str]) -> Path | None:
    """The file that was named, or else the one in the user's config folder if it exists."""
    if named := named or environ.get("MARKFETCH_CONFIG") or environ.get("FORAGE_CONFIG"):
        return in_folder(named, "config.yaml")
    from platformdirs import user_config_path

    default = user_config_path("markfetch", appauthor=False) / "config.yaml"
    return default if default.is_file() else None


def in_folder(named: str | os.PathLike[str], file_name: str) -> Path:
    path = Path(named).expanduser()
    return path / file_name if path.is_dir() else path


def from_file(path: Path) -> Tree:
    from markfetch.settings.file import read  # Most users have no file, and so no need to import yaml.

    return read(path)


def variables(short_names: Mapping[str, str], environ: Mapping[str, str], prefix: str = "") -> dict[str, str]:
    """For each key that the environment sets, the variable that sets it."""
    found = {
        prefix + key: name
        for short, key in short_names.items()
        for name in spellings(short)
        if environ.get(name, "").strip()
    }
    return found | {".".join(_long_path(name)): name for name in _long_names(environ)}
