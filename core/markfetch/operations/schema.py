"""Input schemas that every model provider accepts: one plain type a property."""

from typing import Any

from markfetch.operations.base import Parameters

_KEPT = ("type", "description", "items", "enum", "default", "minimum", "maximum", "maxItems")


def input_schema(parameters: type[Parameters]) -> dict[str, Any]:
    full = parameters.model_json_schema()
    properties = {name: _plain(schema) for name, schema in full["properties"].items()}
    return {
        "type": "object",
        "properties": properties,
        **({"required": full["required"]} if "required" in full else {}),
    }


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema of an optional value, with the keywords of its own type at the top."""
    return next((option for option in schema.get("anyOf", ()) if option.get("type") != "null"), {}) | schema


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    schema = without_null(schema)
    return {key: schema[key] for key in _KEPT if schema.get(key) not in (None, [], {})}
