"""Tries each way into Reddit in turn, and remembers those that are closed."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from markfetch import (
    Access,
    BlockedError,
    Document,
    FetchError,
    MarkfetchError,
    PolicyError,
    Request,
    Response,
    UnavailableError,
)
from markfetch_sites.handling import GoneError, expected_shape, parsed, text_in
from markfetch_sites.reddit import RedditSettings, api, redlib, shreddit, wall_in
from markfetch_sites.reddit.targets import SITE, Target, target_of

if TYPE_CHECKING:
    from markfetch import Context

_CONFIGURE = (
    "The user can set MARKFETCH_REDDIT_SESSION to the reddit_session cookie of a signed-in browser, "
    "or MARKFETCH_REDDIT_MIRROR to a Redlib instance of their own."
)
_RENEW = "The configured Reddit cookies may have expired."
_LABELS = {"json": "JSON", "mirror": "Mirror", "browser": "Browser"}
_REASONS = ("private", "banned", "quarantined", "gated", "gold_only")


class _ClosedError(FetchError):
    """The tier would fail for any page, not for this one alone."""

    seconds: float | None = None


class _ShutOutError(BlockedError):
    ends_cascade = True


class Tiers:
    def __init__(self, context: Context[RedditSettings], request: Request, target: Target) -> None:
        self._context, self._request, self._target = context, request, target
        self._settings = settings = context.settings
        named = {"reddit_session": settings.reddit_session, "token_v2": settings.reddit_token_v2}
        pairs = [f"{name}={_unquoted(value.get_secret_value())}" for name, value in named.items() if value]
        raw = _unquoted(settings.reddit_cookies.get_secret_value()) if settings.reddit_cookies else ""
        # Those of a domain override. The host itself sends a caller's own, and to their origin alone.
        given = "" if "cookie" in request.headers else context.credentials(SITE).get("cookie", "")
        self._cookies = "; ".join(filter(None, [given, re.sub(r"(?i)^cookie:\s*", "", raw), *pairs]))
        self._respect_robots = False if self._cookies or settings.reddit_mirror else request.respect_robots

    async def first(self) -> Document:
        tiers = {"json": self._json, "mirror": self._mirror, "browser": self._browser}
        if not self._settings.reddit_mirror:
            del tiers["mirror"]
        failures: dict[str, MarkfetchError] = {}
        for name, tier in tiers.items():
            # A caller's own credentials neither suffer from what is remembered nor add to it.
            key = None if self._request.headers and name != "mirror" else f"{name}:{bool(self._cookies)}"
            if key and (earlier := await self._context.recall(key)):
                failures[name] = _ClosedError(f"{earlier} (It was not tried again.)")
                continue
            try:
                document = await tier()
            except GoneError:
                raise
            except (FetchError, UnavailableError, PolicyError) as error:
                if isinstance(error, PolicyError) and "robots.txt" not in error.message:
                    raise
                if key and isinstance(error, _ClosedError):
                    await self._context.remember(key, error.message, error.seconds or self._settings.reddit_cooldown)
                failures[name] = error
                continue
            refused = self._cookies and failures and not isinstance(failures["json"], PolicyError)
            notes = (f"{_RENEW} JSON: {failures['json'].message}",) if refused else ()
            return replace(document, extraction_method=f"reddit+{name}", notes=(*notes, *document.notes))
        raise await self._refusal(failures)

    async def _refusal(self, failures: dict[str, MarkfetchError]) -> MarkfetchError:
        advice = _RENEW if self._cookies else _CONFIGURE
        refusal = failures["json"]
        if isinstance(refusal, PolicyError) and "mirror" not in failures:
            return PolicyError(
                refusal.message, refusal.hint if self._context.strict else f"{_CONFIGURE} {refusal.hint}"
            )
        causes = " ".join(f"{_LABELS[name]}: {error.message}" for name, error in failures.items())
        if not any(isinstance(error, _ClosedError) for error in failures.values()):
            return FetchError(causes)
        if await self._generic_page_is_open():
            return FetchError(causes, advice)
        install = failures["browser"].hint if isinstance(failures["browser"], UnavailableError) else ""
        return _ShutOutError(
            f"Reddit could not be read. {causes}", f"Do not retry. {advice} {install}".strip(), "reddit"
        )

    async def _generic_page_is_open(self) -> bool:
        if await self._context.recall("page"):
            return False
        try:
            page = await self._context.next()
        except MarkfetchError:
            return False
        if wall_in(page) or page.status in (403, 429) or urlsplit(page.url).path.startswith("/login"):
            await self._context.remember("page", "closed", self._settings.reddit_cooldown)
            return False
        return page.status == 200

    async def _json(self) -> Document:
        target = self._target
        if target.kind == "share":
            response = await self._get(target.url(self._settings.reddit_url), follow_redirects=False)
            target = self._shared(response.headers.get("location", ""))
        parameters = {"limit": "500" if target.kind == "thread" else "25", **target.parameters, "raw_json": "1"}
        response = await self._get(f"{self._settings.reddit_url}{target.path}/.json", parameters)
        if "json" not in response.media_type or response.status in (401, 429) or response.status >= 500:
            raise _closed(response)
        with expected_shape("Reddit"):
            reply = response.json()
            if response.status != 200 and (reason := reply.get("reason")) in _REASONS:
                raise GoneError(f"Reddit says that this community is {reason.replace('_', ' ')}.", "Do not retry.")
            if response.status == 404:
                raise GoneError("Reddit has no such page.", "Check the address; it may have been deleted.")
            response.raise_for_status()
            return await asyncio.to_thread(api.read, reply, target)

    async def _get(
        self, url: str, parameters: dict[str, str] | None = None, *, follow_redirects: bool = True
    ) -> Response:
        cookies = {"cookie": self._cookies} if self._cookies and "cookie" not in self._request.headers else {}
        return await self._context.get(
            url,
            params=parameters,
            headers=cookies,
            follow_redirects=follow_redirects,
            respect_robots=self._respect_robots,
        )

    async def _mirror(self) -> Document:
        mirror, target = self._settings.reddit_mirror or "", self._target
        try:
            response = await self._context.get(target.url(mirror), access=Access.SERVICE)
        except FetchError as error:  # Its message would show callers the mirror's private address.
            raise _ClosedError("The mirror did not answer.") from error
        if response.status not in (200, 404):
            raise _closed(response)
        tree = await asyncio.to_thread(parsed, response)
        # Redlib answers 404 for its own failures too.
        if problem := text_in(tree, "#error h1", "#nsfw_landing h1"):
            is_closed = re.search("(?i)rate limit|failed to parse|couldn't send|token|unauthorized", problem)
            raise (_ClosedError if is_closed else FetchError)(f"It says: {problem[:200].rstrip('.')}.")
        if target.kind == "share":
            target = self._shared(urlsplit(response.url).path.removeprefix(urlsplit(mirror).path))
        with expected_shape("The mirror"):
            document = await asyncio.to_thread(redlib.read, tree, target, self._context)
        if document is None:
            raise _ClosedError("The page is not Redlib's; it may be a bot wall.")
        return document

    async def _browser(self) -> Document:
        target = self._target
        asked = replace(self._request, url=target.url(self._settings.reddit_url), respect_robots=self._respect_robots)
        # Comments load only once they are scrolled to.
        response = await self._context.render(replace(asked, scroll=asked.scroll is not False))
        if wall_in(response) or response.status in (403, 429):
            raise _closed(response)
        if target.kind == "share":
            target = self._shared(response.url)
        with expected_shape("Reddit"):
            document = await asyncio.to_thread(shreddit.read, response, target, self._context)
        if document is None:
            raise FetchError("The page showed no post; it may be private, deleted or for adults only.")
        return replace(document, rendered=True, credentialed=response.credentialed)

    def _shared(self, location: str) -> Target:
        """The thread that a share link leads to."""
        target = target_of(urljoin(SITE, urlsplit(location).path))
        if target is None or target.kind != "thread":
            raise FetchError("The share link did not lead to a thread.")
        return target


def _closed(response: Response) -> _ClosedError:
    if response.status != 429:
        what = "a bot wall or sign-in page" if response.status == 200 else f"HTTP {response.status}"
        error = _ClosedError(f"Refused with {what}.")
        error.seconds = 30 if response.status >= 500 else None
        return error
    error = _ClosedError("The rate limit is used up (HTTP 429).")
    wait = response.headers.get("x-ratelimit-reset") or response.headers.get("retry-after", "")
    error.seconds = min(3600, int(wait)) if wait.isdecimal() else None
    return error


def _unquoted(value: str) -> str:
    return value.strip().strip("\"'")
