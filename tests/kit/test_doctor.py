"""`markfetch doctor` finds each kind of fault, and names its fix."""

import json
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from chromium import require_browser
from markfetch import Plugin, hookimpl
from markfetch.doctor.checks import examine
from markfetch.doors.cli import cli
from serving import RedisServer


@pytest.fixture
def doctor(monkeypatch):

    def run(*arguments, **environ):
        environ = {"PLAYWRIGHT_DISABLED": "1", **environ}
        result = CliRunner().invoke(cli, ["doctor", *map(str, arguments)], env=environ, catch_exceptions=False)
        faults = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("FAULT")]
        assert result.exit_code == bool(faults)
        return SimpleNamespace(text=result.stdout, faults=faults)

    return run


def test_a_sound_install_and_its_client_configuration(doctor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (config := tmp_path / "my \U0001f30a.yaml").write_text("batch: {concurrency: 2}", "utf-8")
    report = doctor("--config", config.name, MARKFETCH_GITHUB_TOKEN="ghp-secret")
    assert report.faults == []
    assert "MARKFETCH_GITHUB_TOKEN" in report.text
    assert "ghp-secret" not in report.text
    server = json.loads(next(line for line in report.text.splitlines() if line[:1] == "{"))["mcpServers"]["markfetch"]
    assert server["args"][-3:] == ["--stdio", "--config", str(config)]
    codex = tomllib.loads(report.text.partition("Codex:\n")[2].partition("\n\n")[0])["mcp_servers"]["markfetch"]
    assert server.items() <= codex.items()
    started = subprocess.run([server["command"], *server["args"], "--version"], capture_output=True, check=True)
    assert started.stdout.startswith(b"markfetch ")


def test_bad_settings(doctor):
    report = doctor(MARKFETCH_EXTRACT__ENGINE="nativ")
    assert report.faults == ["settings"]
    assert "Use one of:" in report.text


def test_every_fault_is_found_in_one_run_and_no_secret_is_shown(doctor, closed_port, tmp_path):
    (tmp_path / "file").touch()
    report = doctor(
        HTTPS_PROXY=closed_port.replace("//", "//ann:hunter22@"),
        SNAPSHOT_DIR=str(tmp_path / "file" / "below"),
        SEARXNG_URL=closed_port,
        MARKFETCH_REDDIT_MIRROR=closed_port,
        MARKFETCH_HOST="0.0.0.0",
    )
    assert sorted(report.faults) == ["http", "proxy", "reddit", "searxng", "storage"]
    for fix in ("Check HTTPS_PROXY", "Set SNAPSHOT_DIR", "at SEARXNG_URL", "_REDDIT_MIRROR.", "Set MARKFETCH_API_KEYS"):
        assert fix in report.text
    assert "hunter22" not in report.text


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ({"status": 400, "json": {"error": "No query"}}, "answers in JSON"),
        ({"status": 403}, "search.formats"),
        ({"body": "<h1>Another program</h1>"}, "not SearXNG's JSON"),
    ],
)
async def test_searxng_is_tried_without_a_search(make_web, site, reply, says):
    site.serve("/search", **reply)
    found = await findings(make_web(["native", "searxng"], search={"searxng_url": site.url}))
    assert says in found["searxng"].text + found["searxng"].fix
    assert (found["searxng"].level == "ok") is (reply.get("status") == 400)
    assert [seen.target for seen in site.seen] == ["/search?format=json"]


async def findings(web, url=None):
    return {each.topic: each async for each in examine(web._host, url)}


def extractor(name, extract=lambda: None, **declared):
    return SimpleNamespace(PLUGIN=Plugin(name=name, **declared), extract=hookimpl(extract))


async def test_plugins_that_are_broken_missing_or_crash(make_web, site):
    async def check(context):
        raise ValueError("key=secret")

    plugins = [
        SimpleNamespace(PLUGIN=Plugin(name="hookless")),
        extractor("needy", requires=("nothing_like_this",), install="needy-lib"),
        extractor("careless", lambda: 1 / 0, priority=0, check=check),
    ]
    found = await findings(make_web(["native", *plugins]), site.serve("/", "<p>Six metres</p>"))
    assert (found["hookless"].level, "plugins.disabled" in found["hookless"].fix) == ("FAULT", True)
    assert (found["needy"].level, "needy-lib" in found["needy"].fix) == ("note", True)
    assert (found["extraction"].level, "careless plugin crashed" in found["extraction"].text) == ("FAULT", True)
    assert found["careless"].text == "The check crashed (ValueError)."
    assert (found["browser"].level, "[playwright]" in found["browser"].fix) == ("note", True)
    assert found["fetch"].text.startswith("native read 2 words.")


async def test_the_browser_is_really_started(make_web):
    require_browser()
    browser = {"engine": "playwright", "sandbox": False, "launch_timeout": 90}
    found = await findings(make_web(["playwright"], browser=browser))
    assert (found["playwright"].level, found["playwright"].text[:9]) == ("ok", "Chromium ")
    found = await findings(make_web(["playwright"], browser=browser | {"executable_path": sys.executable}))
    assert (found["playwright"].level, "browser.executable_path" in found["playwright"].fix) == ("FAULT", True)


async def test_redis(make_web, tmp_path):
    server = RedisServer(tmp_path)
    try:
        web = make_web(["native"], state={"redis_url": server.url})
        assert (await findings(web))["storage"].text == "Redis accepts writes."
    finally:
        server.stop()
    assert "MARKFETCH_REDIS_URL" in (await findings(web))["storage"].fix
