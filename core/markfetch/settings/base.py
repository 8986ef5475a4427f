"""The building blocks of a settings section."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from markfetch.errors import SettingsError


def _split(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], BeforeValidator(_split)]
"""A list that may also be written as `a, b`."""


class Section(BaseModel):
    """The base of a plugin's settings. An unknown key is an error."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", hide_input_in_errors=True, coerce_numbers_to_str=True, defer_build=True
    )


class SharedSection(Section):
    """A section of the host's to which plugins may add keys. The host checks the extra ones once plugins are known."""

    model_config = ConfigDict(extra="allow")


def describe(error: ValidationError, *prefix: str) -> SettingsError:
    """Names each bad key, and never shows a value: it may be a secret."""
    faults = (
        f"{'.'.join(map(str, (*prefix, *fault['loc'])))}: "
        + ("unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    )
    return SettingsError(f"Bad settings: {'; '.join(faults)}.", "See docs/configuration.md.")
