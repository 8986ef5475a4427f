"""Reddit, by whichever way is open: its JSON, a Redlib mirror, or a browser."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pydantic import Field, SecretStr

from markfetch import Access, Block, Document, FetchError, Plugin, Request, Response, Section, hookimpl
from markfetch_sites.handling import BaseUrl, is_under, wants_main_content

if TYPE_CHECKING:
    from markfetch import Context

_WALL = re.compile(
    rb"""<input[^>]{0,200}name=["']js_challenge|<h1>whoa there, pardner"""
    rb"""|>\s*You\S{1,6}ve been blocked by network security"""
)


class RedditSettings(Section):
    reddit_url: BaseUrl = "https://www.reddit.com"
    reddit_mirror: BaseUrl | None = None
    reddit_session: SecretStr | None = None
    reddit_token_v2: SecretStr | None = None
    reddit_cookies: SecretStr | None = None
    reddit_cooldown: float = Field(600, gt=0)


async def _check(context: Context[RedditSettings]) -> str | None:
    if not (mirror := context.settings.reddit_mirror):
        return None
    try:  # The mirror serves this itself, without asking Reddit.
        response = await context.get(f"{mirror}/robots.txt", access=Access.SERVICE, follow_redirects=False)
        if response.status >= 500:
            response.raise_for_status()
    except FetchError as error:
        raise FetchError(error.message, "Check that Redlib is running at MARKFETCH_REDDIT_MIRROR.") from None
    return "The mirror answers."


PLUGIN = Plugin(
    priority=5,
    hosts=("reddit.com", "redd.it"),
    settings=RedditSettings,
    section="extract",
    short_names={
        "FORAGE_REDDIT_MIRROR": "reddit_mirror",
        "FORAGE_REDDIT_SESSION": "reddit_session",
        "FORAGE_REDDIT_TOKEN_V2": "reddit_token_v2",
        "FORAGE_REDDIT_COOKIES": "reddit_cookies",
    },
    check=_check,
    timeout=180,
)


@hookimpl
async def fetch(request: Request, context: Context[RedditSettings]) -> Document | None:
    from markfetch_sites.reddit.targets import target_of
    from markfetch_sites.reddit.tiers import Tiers

    target = target_of(request.url)
    return await Tiers(context, request, target).first() if target else None


@hookimpl
def extract(response: Response, request: Request, context: Context[RedditSettings]) -> Document | None:
    """For a saved page."""
    if (
        not is_under(response.url, "reddit.com")
        or not wants_main_content(request)
        or b"<shreddit-post" not in response.body
    ):
        return None
    from markfetch_sites.reddit import shreddit
    from markfetch_sites.reddit.targets import target_of

    target = target_of(response.url)
    return shreddit.read(response, target, context) if target else None


@hookimpl
def detect_block(response: Response) -> Block | None:
    return wall_in(response) if is_under(response.url, "reddit.com") else None


def wall_in(response: Response) -> Block | None:
    # A thread may quote a wall's words.
    if not response.is_html or b"<shreddit-post" in response.body or b'class="commentarea' in response.body:
        return None
    return Block("reddit") if _WALL.search(response.body) else None
