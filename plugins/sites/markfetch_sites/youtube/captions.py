"""Transcripts, through youtube-transcript-api.

The library is lent the host's network in place of a `requests` session. So it opens no connection of its own, and the
proxy, certificates, address guard and time limits all hold.
"""

from __future__ import annotations

import asyncio
import time
from concurrent.futures import Future
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast
from xml.etree.ElementTree import ParseError

import youtube_transcript_api as library

from markfetch import MarkfetchError, Request, Response
from markfetch_sites.youtube.video import Transcript

if TYPE_CHECKING:
    from markfetch import Context
    from markfetch_sites.youtube import YoutubeSettings

SITE = "https://www.youtube.com"
MAX_SECONDS = 30
_BLOCKED = "YouTube refuses this address, as it does most cloud addresses; network.proxy can help"
_PROBLEMS: dict[type[Exception], str] = {
    library.TranscriptsDisabled: "the video has no captions",
    library.NoTranscriptFound: "the video has no captions",
    library.AgeRestricted: "the video is age-restricted",
    library.RequestBlocked: _BLOCKED,
    library.PoTokenRequired: "YouTube gives these captions only to its own player",
    library.VideoUnavailable: "the video is unavailable",
    library.VideoUnplayable: "the video cannot be played here",
}


async def transcript_of(
    context: Context[YoutubeSettings], video_id: str, page: Response, request: Request
) -> tuple[Transcript, dict[str, Any]]:
    """The transcript or why there is none, and what the player API said of the video."""
    seconds = min(MAX_SECONDS, (request.deadline or float("inf")) - time.monotonic() - 1)
    session = _Session(context, page, time.monotonic() + seconds)
    try:
        transcript = await asyncio.to_thread(_fetch, session, video_id, context.settings.transcript_languages)
    except TimeoutError:
        transcript = Transcript(problem="YouTube took too long")
    except MarkfetchError as error:
        transcript = Transcript(problem=error.message.rstrip("."))
    except (library.YouTubeTranscriptApiException, ParseError, ValueError, LookupError, AttributeError) as error:
        known = (problem for kind, problem in _PROBLEMS.items() if isinstance(error, kind))
        transcript = Transcript(problem=next(known, f"YouTube's reply could not be read ({type(error).__name__})"))
    finally:
        session.close()
    return transcript, session.player


def _fetch(session: _Session, video_id: str, languages: tuple[str, ...]) -> Transcript:
    tracks = library.YouTubeTranscriptApi(http_client=cast("Any", session)).list(video_id)
    # Automatic captions are in the language that is spoken.
    spoken = [track.language_code for track in tracks if track.is_generated]
    wanted = [code.lower().partition("-")[0] for code in (*languages, *spoken, "en")]

    def rank(track: library.Transcript) -> tuple[int, bool, bool]:
        code = track.language_code.lower().partition("-")[0]
        place = wanted.index(code) if code in wanted else len(wanted)
        return place, track.is_generated, track.language_code not in languages

    track = min(tracks, key=rank)
    lines = [(snippet.start, snippet.text) for snippet in track.fetch() if snippet.text.strip()]
    return Transcript(lines, track.language_code, track.is_generated)


class _Session:
    """As much of `requests.Session` as the library uses. It is called from the library's thread."""

    def __init__(self, context: Context[YoutubeSettings], page: Response, deadline: float) -> None:
        self._context, self._deadline = context, deadline
        self._page: Response | None = page
        self._loop = asyncio.get_running_loop()
        self._pending: Future[Response] | None = None
        self.headers: dict[str, str] = {}
        self.cookies = SimpleNamespace(set=lambda name, value, **_: self.headers.update(cookie=f"{name}={value}"))
        self.player: dict[str, Any] = {}

    def get(self, url: str) -> SimpleNamespace:
        if self._page and "/watch?" in url:
            response, self._page = self._page, None
            return _as_requests_gives_it(response)
        return _as_requests_gives_it(self._send(url, None))

    def post(self, url: str, json: object) -> SimpleNamespace:
        response = self._send(url, json)
        if response.status == 200:
            self.player = dict(response.json())
        return _as_requests_gives_it(response)

    def close(self) -> None:
        self._deadline = 0
        if self._pending:
            self._pending.cancel()

    def _send(self, url: str, json: object) -> Response:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if url.startswith(f"{SITE}/"):
            url = self._context.settings.site_url + url.removeprefix(SITE)
        # robots.txt keeps crawlers from the player's own requests. Installing the extra overrides it, unless strict.
        exchange = self._context.get(url, headers=self.headers, json=json, respect_robots=False)
        self._pending = asyncio.run_coroutine_threadsafe(exchange, self._loop)
        return self._pending.result(left)


def _as_requests_gives_it(response: Response) -> SimpleNamespace:
    return SimpleNamespace(
        status_code=response.status, text=response.text, json=response.json, raise_for_status=response.raise_for_status
    )
