"""What the subcommands share: options made from an operation's parameters, the host, and output."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any, TypeVar

import click

from markfetch.doors.warming import WarmUp
from markfetch.errors import UnavailableError
from markfetch.host import Host
from markfetch.logs import host_with_logging
from markfetch.operations.base import Call, Parameters
from markfetch.operations.schema import input_schema
from markfetch.settings import Settings

T = TypeVar("T")
Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_SECTIONS = "markfetch.sections"
_TYPES = {"integer": int, "number": float}


def options_of(parameters: type[Parameters], *, skip: Collection[str] = ()) -> Decorator:
    """An option for each optional parameter, and `--config`. Those not given arrive as None."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        function = config_option(function)
        schema = input_schema(parameters)
        for name, field in reversed(schema["properties"].items()):
            if name not in skip and name not in schema.get("required", ()):
                function = _option(name, field)(function)
        return function

    return decorate


def _option(name: str, field: dict[str, Any]) -> Decorator:
    flag, text = name.replace("_", "-"), field.get("description")
    if field["type"] == "boolean":
        return click.option(f"--{flag}/--no-{flag}", name, default=None, help=text)
    if field["type"] == "array":
        flags = ["-H", "--header"] if name == "headers" else [f"--{flag}"]
        return click.option(*flags, name, multiple=True, callback=lambda _c, _p, given: given or None, help=text)
    kind = click.Choice(field["enum"]) if "enum" in field else _TYPES.get(field["type"], str)
    return click.option(f"--{flag}", name, type=kind, help=text)


def _remember_config(ctx: click.Context, _parameter: click.Parameter, path: str | None) -> None:
    ctx.obj = path or ctx.obj


config_option: Decorator = click.option(
    "--config", metavar="PATH", expose_value=False, callback=_remember_config, help="The YAML settings file."
)


def _remember_rate(ctx: click.Context, _parameter: click.Parameter, rate: int | None) -> None:
    if rate is not None:
        ctx.meta[_SECTIONS] = {"policy": {"rate_limit_per_domain": rate}}


rate_option: Decorator = click.option(
    "--rate-limit",
    type=click.IntRange(min=0),
    metavar="N",
    expose_value=False,
    callback=_remember_rate,
    help="Requests a minute to one site; 0 for no limit.  [default: 10]",
)


def build_host() -> Host:
    ctx = click.get_current_context()
    return host_with_logging(Settings(ctx.obj, **ctx.meta.get(_SECTIONS, {})))


def run(work: Callable[[Call], Awaitable[T]], *, converts_downloads: bool = False) -> T:
    async def with_host() -> T:
        host = build_host()
        try:
            if converts_downloads:
                WarmUp(host).start_extractors()
            return await work(Call(host))
        finally:
            await host.aclose()

    return asyncio.run(with_host())


def write(text: str) -> None:
    """UTF-8 whatever the console's code page is."""
    try:
        sys.stdout.buffer.write(text.encode(errors="replace") + (b"" if text.endswith("\n") else b"\n"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # As after `| head`, for which click exits quietly.
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # Or Python would try again as it exits, and print a traceback.
        raise UnavailableError(f"Cannot write the output: {error.strerror}.") from None
