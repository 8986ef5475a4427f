import asyncio
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from mcp import Client

from markfetch import SettingsError
from markfetch.doors import toolbox
from markfetch.doors.mcp import build_server
from markfetch.doors.toolbox import Toolbox
from serving import article

SEARXNG = {"searxng_url": "http://127.0.0.1:9", "default_engines": "a,b", "available_engines": "a,b,c"}


def listed(box):
    return {each["name"]: each for each in box.definitions()}


def test_every_placeholder_is_filled_at_each_request_in_tz(make_host, monkeypatch):
    class Clock(datetime):
        instant = datetime(2030, 12, 31, 14, 59, tzinfo=UTC)

        @classmethod
        def now(cls, zone):
            return cls.instant.astimezone(zone)

    monkeypatch.setenv("TZ", "Asia/Tokyo")
    monkeypatch.setattr(toolbox, "datetime", Clock)
    prompts = {
        "citation_guidelines": "Cite {year}.\n",
        "search_tool_description": '{now_date}|{default_engines}|{available_engines}|{citation_guidelines}|{"a": {x}}',
        "search_params": {"limit": "Default {default_limit}."},
    }
    box = Toolbox(make_host(prompts=prompts, search=SEARXNG | {"default_limit": 7}))
    search = listed(box)["web_search"]
    assert search["description"] == '2030-12-31 23:59 JST|a, b|a, b, c|Cite 2030.|{"a": {x}}'
    assert search["parameters"]["properties"]["count"]["description"] == "Default 7."
    Clock.instant = Clock.instant.replace(hour=15)
    assert listed(box)["web_search"]["description"].startswith("2031-01-01 00:59 JST")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_external_file_overrides_only_what_it_has(make_host, tmp_path, monkeypatch, encoding):
    config, prompts = tmp_path / "config.yaml", tmp_path / "prompts.yaml"
    config.write_text("prompts: {extract_tool_description: Old, extract_params: {urls: Where}}")
    text = "extract_tool_description: Lê páginas\nextract_params:\n  only_main_content: Main\n  formats: Which\n"
    prompts.write_text(
        text + "descriptions: {web_diff: Compare}\nparams: {web_fetch: {url: Page}}", encoding, newline="\r\n"
    )
    monkeypatch.setenv("MARKFETCH_CONFIG", str(config))
    monkeypatch.setenv("FORAGE_PROMPTS_CONFIG", str(tmp_path))
    tools = listed(Toolbox(make_host()))
    texts = {name: field["description"] for name, field in tools["web_fetch_batch"]["parameters"]["properties"].items()}
    assert (tools["web_fetch_batch"]["description"], texts["urls"], texts["extract_main"]) == (
        "Lê páginas",
        "Where",
        "Main",
    )
    assert tools["web_diff"]["description"] == "Compare"
    assert tools["web_fetch"]["parameters"]["properties"]["url"]["description"] == "Page"


async def test_names_and_switches_apply_to_mcp(make_host, site):
    tools = {"extract_name": "web_extract", "disabled": "web_crawl,web_diff"}
    urls = [site.serve("/page", article())]
    async with (
        aclosing(make_host(tools=tools, extract={"require_max_chars": True})) as host,
        Client(build_server(Toolbox(host))) as client,
    ):
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert list(schemas) == ["web_fetch", "web_extract", "web_fetch_links", "web_fetch_raw"]
        assert schemas["web_extract"]["required"] == ["urls", "max_chars"]
        for name, arguments, expected in (
            ("web_extract", {"urls": urls, "max_chars": 5000}, "## Part 1"),
            ("web_extract", {"urls": urls, "max_chars": None}, "requires max_chars"),
            ("web_fetch_batch", {"urls": urls}, "no tool"),
            ("web_diff", {"url": urls[0]}, "no tool"),
            ("youtube_search", {"query": "sea"}, "YOUTUBE_API_KEY"),
        ):
            result = await client.call_tool(name, arguments)
            assert expected in result.content[0].text
            assert result.is_error == (expected != "## Part 1")


async def test_names_texts_and_switches_apply_to_rest(serve):
    client = await serve(
        tools={"extract_name": "read_pages", "search_name": "find", "disabled": "find"},
        search=SEARXNG,
        prompts={"extract_tool_description": "Up to {default_limit}.", "extract_params": {"extract_main": "Main."}},
        extract={"require_max_chars": True},
    )
    document = (await client.get("/openapi.json")).json()
    operation, body = document["paths"]["/extract"]["post"], document["components"]["schemas"]["ExtractRequest"]
    assert (operation["operationId"], operation["description"]) == ("read_pages", "Up to 10.")
    assert (body["required"], body["properties"]["only_main_content"]["description"]) == (
        ["urls", "max_chars"],
        "Main.",
    )
    assert (await client.post("/extract", json={"urls": ["a"]})).status_code == 422
    assert "/search" not in document["paths"]
    assert (await client.post("/search", json={"query": "sea"})).status_code == 404


@pytest.mark.parametrize(
    ("sections", "complaint"),
    [
        ({"tools": {"disabled": "web_fecth"}}, "tools.disabled names no tool: web_fecth"),
        ({"tools": {"search_name": "web_fetch"}}, "same name"),
        ({"prompts": {"descriptions": {"nope": "x"}}}, "prompts.descriptions names no tool"),
        ({"prompts": {"search_params": {"qeury": "x"}}}, "qeury"),
    ],
)
def test_a_slip_in_the_settings_stops_start_up(make_host, sections, complaint):
    with pytest.raises(SettingsError, match=complaint):
        Toolbox(make_host(**sections))


async def test_a_crash_or_an_overrun_is_an_error_reply(make_host, monkeypatch, caplog):
    async def run(_call, parameters):
        if parameters.url == "crash":
            raise KeyError("private detail")
        await asyncio.Event().wait()

    monkeypatch.setattr(toolbox, "OPERATIONS", (replace(toolbox.OPERATIONS[0], run=run),))
    monkeypatch.setattr(toolbox, "GRACE_SECONDS", 0)
    box = Toolbox(make_host())
    crash, overrun = [await box.reply("web_fetch", {"url": url}, box.new_call(0.05)) for url in ("crash", "slow")]
    assert (crash.is_error, overrun.is_error) == (True, True)
    assert "No result within" in str(overrun)
    assert "private detail" not in str(crash)
    assert "private detail" in caplog.text
