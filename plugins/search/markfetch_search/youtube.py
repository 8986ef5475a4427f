"""Video search, through the YouTube Data API."""

from __future__ import annotations

import re
from html import unescape
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pydantic import Field, HttpUrl, SecretStr, field_validator

from markfetch import (
    Access,
    FetchError,
    InvalidRequestError,
    MarkfetchError,
    Plugin,
    SearchQuery,
    SearchResult,
    SearchResults,
    Section,
    UnavailableError,
    hookimpl,
)
from markfetch_search.shapes import list_at, object_at, object_in, text_at

if TYPE_CHECKING:
    from markfetch import Context

MAX_PAGES = 3
_ORDERS = {"relevance": "relevance", "date": "date", "popular": "viewCount", "rating": "rating"}
_CHANNEL = re.compile(
    r"(?:(?:https?://)?(?:\w+\.)?youtube\.com/(?:channel/|c/|(?P<legacy>user/))?)?"
    r"(?:(?P<id>UC[\w-]{22})|@?(?P<name>[^\s/?#@]+))(?:[/?#]\S*)?"
)
_RULE = re.compile(r"([^\w\s.]|_)\1{3,}")  # Descriptions are full of drawn lines, which would use up the snippet.
_DURATION = re.compile(r"P(?:(\d{1,9})D)?T?(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?")


class YoutubeSearchSettings(Section):
    api_key: SecretStr | None = None
    api_url: HttpUrl = HttpUrl("https://youtube.googleapis.com/youtube/v3")
    default_limit: int = Field(20, ge=1, le=50)
    max_limit: int = Field(50, ge=1, le=50)

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip().strip("\"'") if key else ""
        if not re.fullmatch(r"[!-~]*", text):
            raise ValueError("a key has no spaces or letters outside ASCII")
        return SecretStr(text) if text else None


PLUGIN = Plugin(
    search_kind="youtube",
    settings=YoutubeSearchSettings,
    section="youtube",
    short_names={
        "YOUTUBE_API_KEY": "api_key",
        "FORAGE_YOUTUBE_API_KEY": "api_key",
        "FORAGE_YOUTUBE_DEFAULT_LIMIT": "default_limit",
        "FORAGE_YOUTUBE_MAX_LIMIT": "max_limit",
    },
    lacks=lambda settings: None if settings.api_key else "an API key is required; set YOUTUBE_API_KEY",
)


@hookimpl
async def search(query: SearchQuery, context: Context[YoutubeSearchSettings]) -> SearchResults:
    settings = context.settings
    limit = min(int(query.options.get("limit", settings.default_limit)), settings.max_limit)
    order = _ORDERS[query.options.get("sort_by", "relevance" if query.text else "date")]
    channel = await _channel_id(context, query.options["channel"]) if "channel" in query.options else None
    if channel and not query.text and order == "date":
        # A channel's uploads are a playlist, which does not count against the 100 searches a day.
        items = await _items(context, "playlistItems", limit, playlistId=f"UU{channel[2:]}")
    else:
        items = await _items(context, "search", limit, type="video", q=query.text, channelId=channel, order=order)
    details, notes = {}, []
    if items:
        try:
            videos = await _call(context, "videos", part="snippet,statistics,contentDetails", id=",".join(items))
            details = {text_at(video, "id"): video for video in list_at(videos, "items")}
        except MarkfetchError as error:
            notes.append(f"Views and durations are missing: {error.message}")
    results = (_result(video_id, snippet, details.get(video_id)) for video_id, snippet in items.items())
    return SearchResults(tuple(results), "youtube", tuple(notes))


async def _channel_id(context: Context[YoutubeSearchSettings], typed: str) -> str:
    hint = "Give its @handle, as in the address of its page, or put its name in the query."
    if not (found := _CHANNEL.fullmatch(typed)):
        raise InvalidRequestError("`channel` is not a handle, a channel id or a channel's URL.", hint)
    if found["id"]:
        return found["id"]
    name = unquote(found["name"])
    lookup = {"forUsername": name} if found["legacy"] else {"forHandle": f"@{name}"}
    if known := await context.recall(key := str(lookup).lower()):
        return known
    items = list_at(await _call(context, "channels", part="id", **lookup), "items")
    if not items or not (channel := text_at(items[0], "id")):
        raise InvalidRequestError(f"YouTube has no channel @{name}.", hint)
    await context.remember(key, channel, 86400)
    return channel


async def _items(
    context: Context[YoutubeSearchSettings], method: str, limit: int, **parameters: object
) -> dict[str, dict[str, Any]]:
    """Snippets by video id."""
    found: dict[str, dict[str, Any]] = {}
    token = None
    for _ in range(MAX_PAGES):
        page = await _call(
            context, method, part="snippet", maxResults=limit - len(found), pageToken=token, **parameters
        )
        for item in list_at(page, "items"):
            snippet = object_at(item, "snippet")
            if method == "search":  # This method alone escapes its texts.
                snippet = {name: unescape(text) if isinstance(text, str) else text for name, text in snippet.items()}
            if video_id := text_at(snippet, "resourceId", "videoId") or text_at(item, "id", "videoId"):
                found.setdefault(video_id, snippet)
        if len(found) >= limit or not page.get("items") or not (token := text_at(page, "nextPageToken")):
            break
    return dict(list(found.items())[:limit])


def _result(video_id: str, snippet: dict[str, Any], details: object) -> SearchResult:
    snippet = snippet | object_at(details, "snippet")
    views = text_at(details, "statistics", "viewCount")
    live = text_at(snippet, "liveBroadcastContent") or "none"
    facts: dict[str, str | int] = {
        "channel": text_at(snippet, "channelTitle"),
        "published": text_at(snippet, "publishedAt")[:10],
        "duration": _clock(text_at(details, "contentDetails", "duration")) if live == "none" else live,
        "views": int(views) if views.isdecimal() and len(views) < 20 else "",
        "video_id": video_id,
        "channel_id": text_at(snippet, "channelId"),
    }
    return SearchResult(
        text_at(snippet, "title"),
        f"https://www.youtube.com/watch?v={video_id}",
        _RULE.sub(" ", text_at(snippet, "description")),
        {name: value for name, value in facts.items() if value != ""},
    )


def _clock(duration: str) -> str:
    if not (found := _DURATION.fullmatch(duration)):
        return ""
    days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
    hours += 24 * days
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


async def _call(context: Context[YoutubeSearchSettings], method: str, **parameters: object) -> dict[str, Any]:
    key = context.settings.api_key.get_secret_value() if context.settings.api_key else ""
    response = await context.get(
        f"{str(context.settings.api_url).rstrip('/')}/{method}",
        params={name: value for name, value in parameters.items() if value},
        headers={"x-goog-api-key": key},  # Not in the URL, which logs and errors quote.
        access=Access.API,
    )
    if not (reply := object_in(response)):
        raise FetchError(f"YouTube answered HTTP {response.status} without JSON.", "Try again later.")
    if response.status == 200:
        if not isinstance(items := reply.get("items", []), list) or not all(map(object_at, items)):
            raise FetchError("YouTube sent a reply of an unexpected form.", "Try again later.")
        return reply
    causes = (*list_at(reply, "error", "errors"), *list_at(reply, "error", "details"))
    reasons = {text_at(each, "reason") for each in causes}
    if "playlistNotFound" in reasons:  # A channel that has uploaded nothing.
        return {}
    # Google quotes the key in some messages.
    raise _failure(response.status, reasons, text_at(reply, "error", "message").replace(key, "[key]")[:300])


def _failure(status: int, reasons: set[str], message: str) -> MarkfetchError:
    if reasons & {"keyInvalid", "keyExpired", "API_KEY_INVALID", "API_KEY_EXPIRED"}:
        return UnavailableError("YouTube rejects the API key.", "Do not retry. The user must check YOUTUBE_API_KEY.")
    if reasons & {"quotaExceeded", "dailyLimitExceeded"} or (status == 429 and "per day" in message):
        return UnavailableError(
            "The API key's daily YouTube quota is used up.",
            "Do not retry before midnight Pacific time. Search the web with site:youtube.com instead.",
        )
    hints = {
        429: "Wait a minute before the next search.",
        403: "Do not retry. The key's project must have the YouTube Data API v3 enabled, and allow this machine.",
        400: "Check the arguments.",
    }
    return FetchError(
        f"YouTube answered HTTP {status}: {message or 'no reason given.'}", hints.get(status, "Try again later.")
    )
