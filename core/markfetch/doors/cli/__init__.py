"""The command line. Each subcommand is the `command` of the module of its name, imported only when it is used."""

import sys
from importlib import import_module
from typing import Any

import click

from markfetch.doors.cli.windows import with_home_expanded
from markfetch.doors.process import tune_process
from markfetch.errors import MarkfetchError
from markfetch.version import __version__

COMMANDS = ("fetch", "search", "links", "diff", "crawl", "plugins", "doctor")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and not args[0].startswith("-") and {".", "/"} & set(args[0]):
            ctx.fail("To convert a page or file, use `markfetch fetch URL|FILE`.")
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="markfetch %(version)s")
@click.option("--config", metavar="PATH", help="The YAML settings file.")
@click.option("--http", is_flag=True, help="Serve MCP and REST over HTTP. Setting PORT does the same.")
@click.option("--stdio", is_flag=True, help="Serve MCP on stdio even if PORT is set.")
@click.option("--host", help="The address to bind.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The port to bind.  [default: 3030]")
@click.option("--workers", help="Worker processes for HTTP: a number or auto.  [default: 1]")
@click.option("--cors", is_flag=True, help="Let web pages of any origin call the HTTP service.")
@click.pass_context
def cli(ctx: click.Context, /, config: str | None, **serving: Any) -> None:
    """Any URL as clean Markdown. With no command, serves MCP on stdio."""
    ctx.obj = config
    if ctx.invoked_subcommand is None:
        from markfetch.doors.cli.serve import serve

        serve(config, **serving)


def main() -> None:
    tune_process()
    try:
        cli(with_home_expanded(sys.argv[1:]) if sys.platform == "win32" else None, prog_name="markfetch")
    except MarkfetchError as error:
        click.echo(f"markfetch: {error}", err=True)
        sys.exit(1)
