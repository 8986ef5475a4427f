import re
from dataclasses import dataclass

import pytest
import yaml
from click.testing import CliRunner

from markfetch.doors.cli import cli
from markfetch.doors.toolbox import Toolbox
from markfetch.host import Host


@dataclass
class Answer:
    """A reply as a client gets it."""

    text: str
    is_error: bool = False

    @property
    def fields(self):
        return yaml.safe_load(self.text[4:].partition("\n---\n")[0])

    @property
    def body(self):
        return self.text[4:].partition("\n---\n")[2][1:]

    @property
    def entries(self):
        return [Answer(each) for each in re.split(r"(?:^|\n\n)(?=---\nposition: )", self.body)[1:]]


@pytest.fixture
async def make_tools(make_settings):
    """Builds a function that calls a tool by name."""
    hosts = []

    def make(**sections):
        hosts.append(host := Host(make_settings(**sections)))
        toolbox = Toolbox(host)

        async def call(name, url=None, caller="", **arguments):
            given = {"url": url, **arguments} if url else arguments
            reply = await toolbox.reply(name, given, toolbox.new_call(caller=caller))
            return Answer(str(reply), reply.is_error)

        call.host = host
        return call

    yield make
    for host in hosts:
        await host.aclose()


@pytest.fixture
def tool(make_tools):
    return make_tools()


@pytest.fixture
def markdown(site):
    """Serves Markdown, which passes through unchanged, and returns its URL."""
    return lambda text, path="/page": site.serve(path, text, type="text/markdown; charset=utf-8")


@pytest.fixture
def markfetch(monkeypatch, tmp_path):
    """Runs the command line in an empty folder."""
    monkeypatch.setenv("MARKFETCH_ALLOW_HOSTS", "127.0.0.1")
    monkeypatch.setenv("RATE_LIMIT_PER_DOMAIN", "0")
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: CliRunner().invoke(cli, list(map(str, arguments)), **options)
