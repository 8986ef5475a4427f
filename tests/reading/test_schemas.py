"""tools/list is small, and every model provider accepts it."""

import json

import mcp
import pytest

from markfetch.doors.mcp import build_server
from markfetch.doors.toolbox import Toolbox

SPECIFIED = {
    "web_fetch": "url extract_main start_index max_chars headers respect_robots section query",
    "web_fetch_batch": "urls extract_main headers respect_robots query max_chars",
    "web_fetch_links": "url filter_external filter_internal respect_robots start_index",
    "web_fetch_raw": "url max_chars respect_robots start_index",
    "web_search": "query count language time_range safesearch categories",
    "web_diff": "url extract_main headers respect_robots start_index",
    "web_crawl": "url query max_pages max_depth respect_robots",
    "youtube_search": "query channel sort_by limit",
}


@pytest.fixture
async def tools(make_tools):
    async with mcp.Client(build_server(Toolbox(make_tools(youtube={"api_key": "k"}).host))) as client:
        return [tool.model_dump(by_alias=True, exclude_none=True) for tool in (await client.list_tools()).tools]


def test_the_whole_list_is_at_most_9000_bytes(tools):
    assert len(json.dumps({"tools": tools}).encode()) <= 9000


def test_names_parameters_and_annotations(tools):
    assert [tool["name"] for tool in tools] == list(SPECIFIED)
    for tool in tools:
        assert set(SPECIFIED[tool["name"]].split()) <= tool["inputSchema"]["properties"].keys()
        assert tool["annotations"]["readOnlyHint"] == (tool["name"] != "web_diff")
        assert tool["description"]
        assert "outputSchema" not in tool


def test_each_property_has_one_plain_type(tools):
    for schema in (tool["inputSchema"] for tool in tools):
        assert schema.keys() <= {"type", "properties", "required"}
        assert set(schema.get("required", ())) <= schema["properties"].keys()
        for name, field in schema["properties"].items():
            assert field.keys() <= {"type", "description", "items", "enum", "default", "minimum", "maximum", "maxItems"}
            assert field["type"] in ("string", "integer", "number", "boolean", "array"), name
            assert field.get("items") == ({"type": "string"} if field["type"] == "array" else None), name
            assert all(isinstance(value, str) for value in field.get("enum", ())), name
            assert field.get("default", "") is not None, name


async def test_null_means_unset_and_headers_take_either_form(tool, markdown, site):
    url = markdown("Text.")
    assert (await tool("web_fetch", url, max_chars=None, query="", section="null", headers=None)).body == "Text."
    for headers in (["X-Key: a:b"], {"X-Key": "a:b"}):
        await tool("web_fetch", url, headers=headers)
        assert site.seen[-1].headers["x-key"] == "a:b"


@pytest.mark.parametrize("arguments", [{"headers": "[" * 100_000}, {"x" * 100_000: 1}])
async def test_huge_arguments_get_a_short_refusal(tool, site, arguments):
    answer = await tool("web_fetch", site.url, **arguments)
    assert answer.fields["error"].startswith("Bad arguments")
    assert len(answer.text) < 600
