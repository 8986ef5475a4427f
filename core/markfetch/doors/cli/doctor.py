"""`markfetch doctor`."""

import asyncio
import platform
import sys
from contextlib import aclosing

import click

from markfetch.doctor.checks import Finding, examine
from markfetch.doctor.clients import instructions
from markfetch.doors.cli.common import build_host, config_option, write
from markfetch.doors.http.exposure import check_exposure
from markfetch.doors.toolbox import Toolbox
from markfetch.errors import MarkfetchError
from markfetch.host import Host
from markfetch.version import __version__


@click.command("doctor")
@click.argument("url", required=False)
@config_option
def command(url: str | None) -> None:
    """Check this installation, and print the fix for each fault and the MCP configuration.

    It contacts only the services in your settings. Give a URL to try DNS, the proxy and certificates on a real page.
    """
    write(f"markfetch {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}\n\n")
    try:
        host = build_host()
        tools = Toolbox(host).tools
    except MarkfetchError as error:
        _show(Finding.fault("settings", error))
        write("\nThe other checks need valid settings.")
        sys.exit(1)
    source = host.settings.config_path or "No file"
    _show(Finding("ok", "settings", f"{source}. {len(tools)} tools are offered."))
    faults = asyncio.run(_count_faults(host, url))
    write(f"\n{instructions(host)}\n\n{f'Faults: {faults}.' if faults else 'No faults.'}")
    sys.exit(1 if faults else 0)


async def _count_faults(host: Host, url: str | None) -> int:
    faults = 0
    try:
        check_exposure(host.settings)
    except MarkfetchError as refusal:
        _show(Finding.fault("http", refusal))
        faults += 1
    async with aclosing(host):
        async for finding in examine(host, url):
            _show(finding)
            faults += finding.level == "FAULT"
    return faults


def _show(finding: Finding) -> None:
    write(f"{finding.level:<6}{finding.topic:<11} {finding.text}")
    if finding.fix:
        write(f"{'':<18}{finding.fix}")
