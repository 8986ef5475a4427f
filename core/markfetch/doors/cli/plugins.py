"""`markfetch plugins`."""

import click

from markfetch.doors.cli.common import build_host, config_option, write


@click.command("plugins")
@config_option
def command() -> None:
    """List the plugins in the order that they run, with what each lacks."""
    rows = [("PLUGIN", "HOOKS", "PACKAGE", "STATUS")] + [
        (plugin.name, ",".join(plugin.hooks), plugin.package, f"{plugin.status}: {plugin.problem}".removesuffix(": "))
        for plugin in build_host().plugins.plugins
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    write("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
