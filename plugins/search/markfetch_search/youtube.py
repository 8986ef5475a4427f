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

if TYPE_CHECKING:
    from markfetch import Context

MAX_PAGES = 3
_ORDERS = {"relevance": "relevance", "date": "date", "popular": "viewCount", "rating": "rating"}
_CHANNEL = re.compile(
    r"(?:(?:https?://)?(?:\w+\.)?youtube\.com/(?:channel/|c/|(?P<legacy>user/))?)?"
    r"(?:(?P<id>UC[\w-]{22})|@?(?P<name>[^\s/?#@]+))(?:[/?#]\S*)?"
)
_RULE = re.compile(r"([^\w\s.]|_)\1{3,}")  # Descriptions are full of drawn lines, which would use up the snippet.
_DURATION = re.compile(r"P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?")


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
            details = {video["id"]: video for video in videos.get("items", ())}
        except MarkfetchError as error:
            notes.append(f"Views and durations are missing: {error.message}")
    results = (_result(video_id, snippet, details.get(video_id, {})) for video_id, snippet in items.items())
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
    if not (items := (await _call(context, "channels", part="id", **lookup)).get("items")):
        raise InvalidRequestError(f"YouTube has no channel @{name}.", hint)
    await context.remember(key, items[0]["id"], 86400)
    return str(items[0]["id"])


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
        for item in page.get("items", ()):
            snippet = item.get("snippet", {})
            if method == "search":  # This method alone escapes its texts.
                snippet = {name: unescape(text) if isinstance(text, str) else text for name, text in snippet.items()}
            if video_id := (snippet.get("resourceId") or item["id"]).get("videoId"):
                found.setdefault(video_id, snippet)
        if len(found) >= limit or not page.get("items") or not (token := page.get("nextPageToken")):
            break
    return dict(list(found.items())[:limit])


def _result(video_id: str, snippet: dict[str, Any], details: dict[str, Any]) -> SearchResult:
    snippet = snippet | details.get("snippet", {})
    views = str(details.get("statistics", {}).get("viewCount", ""))
    live = snippet.get("liveBroadcastContent", "none")
    facts = {
        "channel": snippet.get("channelTitle"),
        "published": snippet.get("publishedAt", "")[:10],
        "duration": _clock(details.get("contentDetails", {}).get("duration", "")) if live == "none" else live,
        "views": int(views) if views.isdecimal() else None,
        "video_id": video_id,
        "channel_id": snippet.get("channelId"),
    }
    return SearchResult(
        snippet.get("title", ""),
        f"https://www.youtube.com/watch?v={video_id}",
        _RULE.sub(" ", snippet.get("description", "")),
        {name: value for name, value in facts.items() if value not in (None, "")},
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
    try:
        reply = dict(response.json())
    except (ValueError, TypeError):
        raise FetchError(f"YouTube answered HTTP {response.status} without JSON.", "Try again later.") from None
    if response.status == 200:
        return reply
    error = reply["error"] if isinstance(reply.get("error"), dict) else {}
    reasons = {each.get("reason") for each in (*error.get("errors", ()), *error.get("details", ()))}
    if "playlistNotFound" in reasons:  # A channel that has uploaded nothing.
        return {}
    # Google quotes the key in some messages.
    raise _failure(response.status, reasons, str(error.get("message", "")).replace(key, "[key]")[:300])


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
