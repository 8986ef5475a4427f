"""How an MCP client starts this installation."""

import json
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from markfetch.host import Host

_PROXY_VARIABLES = {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}


def instructions(host: Host) -> str:
    program, *arguments = command = launch_command(host.settings.config_path)
    server = {"command": program, "args": arguments}
    quoted = subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)
    # These JSON strings are valid TOML too, provided that nothing is written as a surrogate pair.
    toml = "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items())
    parts = [
        f"Claude Desktop, Cursor, Windsurf:\n{json.dumps({'mcpServers': {'markfetch': server}}, ensure_ascii=False)}",
        f"Claude Code:\nclaude mcp add --scope user markfetch -- {quoted}",
        f"Codex:\n[mcp_servers.markfetch]\n{toml}\nstartup_timeout_sec = 30",
    ]
    if names := _variables_in_use(host):
        # Names alone: a value may be a secret.
        parts.append(f"A client may not see this shell's variables. Copy these to its `env`: {', '.join(names)}")
    return "\n\n".join(parts)


def launch_command(config: Path | None) -> list[str]:
    """With full paths, since a desktop application has neither the shell's PATH nor its working directory."""
    script = Path(sysconfig.get_path("scripts"), "markfetch.exe" if sys.platform == "win32" else "markfetch")
    # -P keeps the client's working directory off the import path.
    program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "markfetch"]
    # With --stdio, a PORT that is meant for another program cannot turn it into an HTTP server.
    return [*program, "--stdio", *(("--config", str(config.absolute())) if config else ())]


def _variables_in_use(host: Host) -> list[str]:
    known = host.plugins.variables - {"PORT", "MARKFETCH_CONFIG", "FORAGE_CONFIG"}  # The arguments settle these.
    return sorted(
        name
        for name, value in host.settings.environ.items()
        if value.strip()
        and (name in known or name.upper() in _PROXY_VARIABLES or (name.startswith("MARKFETCH_") and "__" in name))
    )
