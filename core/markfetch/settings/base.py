"""The building blocks of a settings section."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from markfetch.errors import SettingsError

_PLAINER = {"extra_forbidden": "unknown key", "model_type": "must hold keys, indented below it"}


def _split(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], BeforeValidator(_split)]
"""A list that may also be written as `a, b`."""


class Section(BaseModel):
    """The base of a plugin's settings. An unknown key is an error."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _choices_in_any_case(cls, given: Any) -> Any:
        """`INFO` is `info`, and the text `2` is the choice 2."""
        if not isinstance(given, dict):
            return given
        read = dict(given)
        for key, value in given.items():
            if isinstance(value, str) and key in cls.model_fields:
                choices, typed = _choices(cls.model_fields[key].annotation), value.strip().lower()
                read[key] = next((choice for choice in choices if str(choice).lower() == typed), value)
        return read


def _choices(annotation: object) -> tuple[object, ...]:
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for part in get_args(annotation) for choice in _choices(part))


class SharedSection(Section):
    """A section of the host's to which plugins may add keys. The host checks the extra ones once plugins are known."""

    model_config = ConfigDict(extra="allow")


def describe(error: ValidationError, variables: Mapping[str, str], *prefix: str) -> SettingsError:
    """Names each bad key and the variable that set it. It never shows a value, which may be a secret."""
    faults = []
    for fault in error.errors():
        key = ".".join(map(str, (*prefix, *fault["loc"])))
        problem = _PLAINER.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
        faults.append(f"{key} (from {variables[key]}): {problem}" if key in variables else f"{key}: {problem}")
    return SettingsError(f"Bad settings: {'; '.join(faults)}.", "See docs/configuration.md.")
