"""What an operation is. Each is defined once, and every door serves that definition."""

import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, WithJsonSchema, model_validator
from pydantic_core import from_json

from markfetch.errors import InvalidRequestError
from markfetch.host import Host
from markfetch.reply import Reply


def _header_map(value: object) -> object:
    if isinstance(value, str):
        value = from_json(value) if value.lstrip().startswith(("{", "[")) else value.splitlines()
    if isinstance(value, list | tuple):
        if not all(isinstance(line, str) and ":" in line for line in value):
            raise ValueError("write each header as `Name: value`")
        return dict(line.split(":", 1) for line in value)
    return value


Headers = Annotated[
    dict[str, str], BeforeValidator(_header_map), WithJsonSchema({"type": "array", "items": {"type": "string"}})
]


def _plain(fault: Mapping[str, Any]) -> str:
    message: str = fault["msg"]
    return "no such parameter" if fault["type"] == "extra_forbidden" else message.removeprefix("Value error, ")


class Parameters(BaseModel):
    """An operation's arguments. Null means unset, and an unknown name is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_unset(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        # Some clients send "null" or "" for an option that they mean to leave out.
        required = {name for name, info in cls.model_fields.items() if info.is_required()}
        return {
            name: value
            for name, value in given.items()
            if value is not None and (name in required or value not in ("", "null"))
        }

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc'])):.60}: {_plain(fault)}".removeprefix(": ")
                for fault in error.errors()[:5]
            )
            raise InvalidRequestError(
                f"Bad arguments: {faults}.", f"The parameters are: {', '.join(cls.model_fields)}."
            ) from None


async def _ignore_progress(done: int, total: int, message: str) -> None:
    return None


@dataclass(frozen=True)
class Call:
    """One use of an operation, and what its door can offer it."""

    host: Host
    deadline: float | None = None
    """When to answer with what there is, on the clock of `time.monotonic`. None means no hurry."""
    caller: str = ""
    """Who is asking, where a service has several keys. Stored pages are kept apart by it."""
    fresh: bool = False
    progress: Callable[[int, int, str], Awaitable[None]] = field(default=_ignore_progress)

    @property
    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(0, self.deadline - time.monotonic())


ParametersT = TypeVar("ParametersT", bound=Parameters)


@dataclass(frozen=True)
class Operation(Generic[ParametersT]):
    name: str
    description: str
    parameters: type[ParametersT]
    run: Callable[[Call, ParametersT], Awaitable[Reply]]
    read_only: bool = True
    available: Callable[[Host], bool] = lambda _host: True
