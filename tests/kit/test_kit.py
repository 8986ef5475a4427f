"""`markfetch.testing`, as a plugin's author uses it."""

import socket
from pathlib import Path

import pytest

from markfetch import Document, FetchError, PolicyError, StatusError, TooLargeError, hookimpl
from markfetch.testing import EXTRACTORS, FakeBrowser, FakeSearch, Kit

URL = "https://tides.example/today"


async def test_canned_sites_meet_the_real_rules(kit):
    web = kit.web(extract={"max_response_bytes": 2000})
    kit.serve("https://tides.example/robots.txt", "User-agent: *\nDisallow: /private", type="text/plain")
    kit.serve("http://short.example:8080", status=301, headers={"location": kit.serve(URL, "<p>Six metres</p>")})
    document = await web.fetch("http://short.example:8080", headers={"x-key": "k"})
    assert (document.url, document.markdown) == (URL, "Six metres")
    assert kit.site("http://short.example:8080").hits("/")[0].headers["x-key"] == "k"
    [seen] = kit.site(URL).hits("/today")
    assert (seen.headers["host"], seen.headers.get("x-key")) == ("tides.example", None)
    with pytest.raises(PolicyError, match="robots"):
        await web.fetch(kit.serve("https://tides.example/private", "No"))
    with pytest.raises(TooLargeError):
        await web.fetch(kit.serve("https://tides.example/long", "a" * 3000))
    with pytest.raises(StatusError, match="404"):
        await web.fetch("https://tides.example/absent")


async def test_a_query_narrows_a_route(kit):
    kit.serve(URL, json={"port": "any"})
    kit.serve(f"{URL}?port=Brest harbour", json=[])
    pages = [await kit.web().raw(f"{URL}?port={port}") for port in ("Oban", "Brest harbour")]
    assert pages == ['{"port": "any"}', "[]"]


async def test_an_unserved_name_is_not_even_looked_up(kit):
    with pytest.raises(FetchError, match=r"serves nothing at tides\.example port 443.*kit\.serve"):
        await kit.web().fetch(URL)


async def test_the_address_guard_stays_on(kit, site):
    with pytest.raises(PolicyError):
        await kit.web().fetch(site.serve("/", "<p>Private</p>"))
    assert not site.seen


async def test_the_authors_own_set_up_is_not_seen_and_nothing_is_left(monkeypatch, tmp_path):
    (config := tmp_path / "config.yaml").write_text("extract: {engine: nothing}", "utf-8")
    monkeypatch.setenv("MARKFETCH_CONFIG", str(config))
    monkeypatch.setenv("SNAPSHOT_DIR", str(tmp_path / "mine"))
    async with Kit() as kit:
        web = kit.web()
        assert (await web.diff(kit.serve(URL, "<p>Six metres</p>"))).status == "baseline"
        folder, port = Path(web._host.settings.snapshots.dir), kit.site(URL).port
        assert any(folder.iterdir())  # noqa: ASYNC240
    assert not folder.exists()  # noqa: ASYNC240
    assert not (tmp_path / "mine").exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


async def test_the_fakes_come_before_installed_plugins(kit):
    web = kit.web(["ddgs", "playwright", *EXTRACTORS, FakeSearch([("Tides", URL)]), FakeBrowser("<p>Drawn</p>")])
    assert [hit.url for hit in (await web.search("tides")).hits] == [kit.serve(URL)]
    assert (await web.fetch(URL, force_render=True)).markdown == "Drawn"


async def test_a_crash_leaves_its_traceback_for_the_report(kit, caplog):
    class Careless:
        @hookimpl
        async def fetch(self):
            return Document({}["title"])

    await kit.web([Careless, *EXTRACTORS]).fetch(kit.serve(URL, "<p>Six metres</p>"))
    assert "KeyError: 'title'" in caplog.text


def test_the_tutorial_shows_the_example_as_it_is():
    root = Path(__file__).resolve().parents[2]
    tutorial = (root / "docs/plugins.md").read_text("utf-8")
    for name in ("pyproject.toml", "markfetch_xkcd.py", "tests/test_xkcd.py"):
        assert f"\n{(root / 'examples/markfetch-xkcd' / name).read_text('utf-8')}```" in tutorial, name
