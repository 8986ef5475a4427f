"""A URL in, Markdown out, through each door."""

import subprocess
import sys

import mcp
import yaml

from markfetch.doors.cli import COMMANDS
from markfetch.doors.mcp import build_server
from markfetch.doors.toolbox import Toolbox
from markfetch.host import Host

PAGE = "<title>Tides</title><article><h1>Tides</h1><p>The moon pulls the sea up the shore twice in every day.</p>"


async def test_python(web, site):
    document = await web.fetch(site.serve("/a", PAGE))
    assert document.markdown == "# Tides\n\nThe moon pulls the sea up the shore twice in every day."


async def test_mcp(make_settings, site):
    host, url = Host(make_settings()), site.serve("/a", PAGE)
    async with mcp.Client(build_server(Toolbox(host))) as client:
        result = await client.call_tool("web_fetch", {"url": url})
    await host.aclose()
    _, fields, body = result.content[0].text.split("---\n")
    assert yaml.safe_load(fields)["url"] == url
    assert "The moon pulls" in body


def test_command_line(site, monkeypatch):
    monkeypatch.setenv("MARKFETCH_ALLOW_HOSTS", "127.0.0.1")
    command = [sys.executable, "-m", "markfetch", "fetch", site.serve("/a", PAGE)]
    assert b"The moon pulls" in subprocess.run(command, capture_output=True, check=True).stdout


def test_help_lists_every_command():
    shown = subprocess.run([sys.executable, "-m", "markfetch", "--help"], capture_output=True, text=True, check=True)
    assert set(COMMANDS) <= set(shown.stdout.split())


def test_a_url_without_a_command_says_which_to_use(site):
    done = subprocess.run([sys.executable, "-m", "markfetch", site.url], capture_output=True, text=True)
    assert (done.returncode, "markfetch fetch" in done.stderr) == (2, True)


def test_output_is_utf_8_whatever_the_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command, text = [sys.executable, "-m", "markfetch", "fetch", "--no-frontmatter", "-"], "潮汐 — é\n".encode()
    assert subprocess.run(command, input=text, capture_output=True, check=True).stdout == text
