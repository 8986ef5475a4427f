"""YouTube videos: the description and, with the `youtube` extra, a timed transcript."""

from __future__ import annotations

import re
from importlib.util import find_spec
from typing import TYPE_CHECKING

import markfetch
from markfetch import CommaList, Document, FetchError, Plugin, Request, Section, hookimpl
from markfetch_sites.handling import BaseUrl, GoneError, expected_shape, wants_the_page_itself

if TYPE_CHECKING:
    from markfetch import Context

_VIDEO = re.compile(
    r"https?://(?:youtu\.be/|(?:\w+\.)?youtube(?:-nocookie)?\.com/(?:watch/?\?(?:.*&)?v=|(?:shorts|embed|live|v)/))"
    r"(?!videoseries)([\w-]{11})(?![\w-])",
    re.ASCII,
)


class YoutubeSettings(Section):
    site_url: BaseUrl = "https://www.youtube.com"
    transcript_languages: CommaList = ()


PLUGIN = Plugin(hosts=("youtube.com", "youtu.be", "youtube-nocookie.com"), settings=YoutubeSettings)


@hookimpl
async def fetch(request: Request, context: Context[YoutubeSettings]) -> Document | None:
    if not (found := _VIDEO.match(request.url)) or wants_the_page_itself(request):
        return None
    from markfetch_sites.youtube.video import Transcript, document, player_in

    # Without `ucbcb`, Europe is shown a consent form in place of the video.
    page = await context.get(f"{context.settings.site_url}/watch", params={"v": found[1], "ucbcb": 1})
    with expected_shape("YouTube"):
        player = player_in(page.raise_for_status().text)
        status = player.get("playabilityStatus", {})
        if status.get("status") == "ERROR":
            raise GoneError(f"YouTube says: {status.get('reason', 'Video unavailable')}.", "Check the address.")
        if find_spec("youtube_transcript_api"):
            from markfetch_sites.youtube.captions import transcript_of

            transcript, app_player = await transcript_of(context, found[1], page, request)
            player = app_player | player
        else:
            transcript = Transcript(problem=f"it needs `{markfetch.install_command('markfetch[youtube]')}`")
        if not player.get("videoDetails", {}).get("title"):
            cause = f": {status['reason']}" if status.get("reason") else ""
            raise FetchError(f"YouTube did not describe the video{cause}.")
        return document(found[1], player, transcript)
