"""Reads a service's JSON, in which any value may be missing or of another type. Such a value is empty."""

import json
from typing import Any

from markfetch import Response


def object_in(response: Response) -> dict[str, Any]:
    try:
        return object_at(json.loads(response.body))
    except (ValueError, RecursionError):
        return {}


def object_at(value: object, *path: str) -> dict[str, Any]:
    return found if isinstance(found := _at(value, path), dict) else {}


def list_at(value: object, *path: str) -> list[object]:
    return found if isinstance(found := _at(value, path), list) else []


def text_at(value: object, *path: str) -> str:
    return found if isinstance(found := _at(value, path), str) else ""


def texts_at(value: object, *path: str) -> list[str]:
    return [each for each in list_at(value, *path) if each and isinstance(each, str)]


def _at(value: object, path: tuple[str, ...]) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
