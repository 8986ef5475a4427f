"""GitHub: a repository's README, folders, files as raw text, and issues and pull requests with their comments."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from markfetch import Document, Plugin, Request, hookimpl
from markfetch_sites.github.api import Api, GithubSettings
from markfetch_sites.handling import expected_shape, wants_the_page_itself

if TYPE_CHECKING:
    from markfetch import Context

_PAGE = re.compile(
    r"https?://(?:www\.)?github\.com/(?P<owner>[\w-]+)/(?P<name>[\w.-]+?)(?:\.git)?"
    r"(?:/(?P<kind>blob|raw|tree)/(?P<path>[^?#]+?)|/(?P<thread>issues|pull)/(?P<number>\d+)(?:/(?:files|changes))?)?"
    r"/?(?:\?|$)"
)
_NOT_OWNERS = re.compile(
    "about|account|advisories|apps|codespaces|collections|contact|copilot|customer-stories|enterprises?|events|explore"
    "|features|issues|login|marketplace|mcp|models|notifications|organizations|orgs|pricing|pulls|readme|resources"
    "|search|security|settings|site|solutions|sponsors|stars|topics|trending|user-attachments|users"
)

PLUGIN = Plugin(hosts=("github.com",), settings=GithubSettings, short_names={"MARKFETCH_GITHUB_TOKEN": "token"})


@hookimpl
async def fetch(request: Request, context: Context[GithubSettings]) -> Document | None:
    found = _PAGE.match(request.url)
    if not found or _NOT_OWNERS.fullmatch(found["owner"]) or wants_the_page_itself(request):
        return None
    from markfetch_sites.github import files, threads

    api = Api(context, f"{found['owner']}/{found['name']}")
    with expected_shape("GitHub"):
        if found["thread"]:
            result = await (threads.pull if found["thread"] == "pull" else threads.issue)(api, found["number"])
        elif found["kind"] == "tree":
            result = await files.folder(api, found["path"])
        elif found["kind"]:
            result = await files.file(api, found["path"], request.url)
        else:
            result = await files.repository(api)
    return replace(result, site_name="GitHub")
