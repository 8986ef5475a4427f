"""From a request to a finished result, with nothing cached: plain HTTP first, and a browser when that is not enough."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace

from markfetch.document import Document
from markfetch.errors import (
    BlockedError,
    FetchError,
    InvalidRequestError,
    MarkfetchError,
    StatusError,
    UnavailableError,
)
from markfetch.exchange import Block, Request, Response
from markfetch.pipeline.cascade import Cascade
from markfetch.pipeline.extraction import extract, postprocess
from markfetch.pipeline.fetching import fetch, handler_failures, handler_notes
from markfetch.pipeline.rendering import render
from markfetch.pipeline.shells import is_better, is_blank, is_shell
from markfetch.pipeline.turns import in_turn

_REFUSALS = (401, 403, 429)
# A render with less time than this would only delay the answer.
_MIN_RENDER_SECONDS = 2
# A longer Retry-After is reported, not waited for.
_MAX_WAIT_SECONDS = 10


@dataclass(frozen=True)
class _Outcome:
    """One response, judged."""

    response: Response
    document: Document | None = None
    error: FetchError | InvalidRequestError | None = None
    wants_browser: bool = False


class _DocumentThreads(ThreadPoolExecutor):
    """A document's thread only waits for a worker process. In the loop's small pool, a few would stall every page."""

    def __init__(self) -> None:
        super().__init__(32, "markfetch-document")

    def close(self) -> None:
        self.shutdown(wait=False, cancel_futures=True)


async def load_document(cascade: Cascade, request: Request, *, use_sites: bool) -> Document:
    outcome = await _Load(cascade, request, extracting=True).run(use_sites=use_sites)
    assert outcome.document is not None
    return outcome.document


async def load_response(cascade: Cascade, request: Request) -> Response:
    """The page's own markup. A wall or an error status raises."""
    return (await _Load(cascade, request, extracting=False).run(use_sites=False)).response


class _Load:
    def __init__(self, cascade: Cascade, request: Request, *, extracting: bool) -> None:
        self._cascade = cascade
        self._request = request
        self._extracting = extracting
        self._host = cascade.host

    async def run(self, *, use_sites: bool) -> _Outcome:
        try:
            return await self._run(use_sites=use_sites)
        except MarkfetchError as error:
            # A site's handler usually knows better than the generic path what would help.
            error.hint = " ".join((error.hint, *handler_failures(self._cascade, besides=error))).strip()
            raise

    async def _run(self, *, use_sites: bool) -> _Outcome:
        response = await fetch(self._cascade, self._request, use_sites=use_sites)
        outcome = await self._off_loop(self._judge_and_finish, response)
        if outcome.wants_browser:
            escalate = self._past_refusal if isinstance(outcome.error, FetchError) else self._fill_shell
            outcome = await asyncio.to_thread(self._finish, await escalate(outcome))
        blocked = isinstance(outcome.error, BlockedError) or outcome.response.status == 429
        await self._host.policy.count_outcome(outcome.response.url, blocked=blocked)
        if outcome.error:
            raise outcome.error
        return outcome

    async def _off_loop(self, work: Callable[[Response], _Outcome], response: Response) -> _Outcome:
        threads = None if response.is_text else self._host.resource("document threads", _DocumentThreads)
        return await asyncio.get_running_loop().run_in_executor(threads, copy_context().run, in_turn, work, response)

    def _judge_and_finish(self, response: Response) -> _Outcome:
        """An ordinary page leaves the event loop once."""
        outcome = self._judge(response)
        return outcome if outcome.wants_browser else self._finish(outcome)

    def _judge(self, response: Response) -> _Outcome:
        if response.document is not None:
            return _Outcome(response, response.document)
        first_try = not any(each.hook == "render" for each in self._cascade.attempts)
        may_retry = first_try and not self._host.settings.policy.strict
        if block := self._wall(response):
            error = _blocked(response, block)
            return _Outcome(response, error=error, wants_browser=may_retry and block.solvable)
        try:
            response.raise_for_status()
        except StatusError as refusal:
            # A server that asks for a password will ask a browser for it too.
            worth_it = response.status in _REFUSALS and "www-authenticate" not in response.headers
            return _Outcome(response, error=refusal, wants_browser=may_retry and worth_it)
        document, unmatched = None, None
        try:
            document = self._extract(response) if self._extracting else None
        except InvalidRequestError as mismatch:
            if not self._request.selector:
                raise
            unmatched = mismatch  # Scripts may be what adds the element.
        # A selector's result is short by design, so the page as a whole is judged.
        judged = None if self._request.selector else document
        min_chars, routed = self._host.settings.extract.min_content_chars, "#" in self._request.url
        may_render = first_try and not (self._request.force_render or self._request.as_served)
        shell = may_render and is_shell(response, judged, min_chars, hash_route=routed)
        return _Outcome(response, document, unmatched, wants_browser=shell)

    def _extract(self, response: Response) -> Document:
        # A cascade of its own, so that the shell's fall-backs are not reported of the rendered page.
        own = Cascade(self._host, self._cascade.request)
        try:
            return extract(own, response, self._request)
        finally:
            self._cascade.attempts += own.attempts

    def _wall(self, response: Response) -> Block | None:
        for plugin in self._host.plugins.implementing("detect_block"):
            if block := self._cascade.run(plugin, "detect_block", Block, response=response):
                return block
        return None

    def _finish(self, outcome: _Outcome) -> _Outcome:
        if outcome.document is None:
            return outcome
        fell_back = () if outcome.response.document else handler_notes(self._cascade)
        notes = (*fell_back, *outcome.response.notes, *outcome.document.notes)
        provisional = outcome.document.provisional or outcome.response.provisional
        document = outcome.document.replace(notes=notes, provisional=provisional)
        return replace(outcome, document=postprocess(self._cascade, document))

    async def _past_refusal(self, refused: _Outcome) -> _Outcome:
        assert refused.error is not None
        wait = refused.response.retry_after or 0
        if wait > _MAX_WAIT_SECONDS:
            return refused
        try:
            second = await self._through_browser(after=wait)
        except (UnavailableError, FetchError) as failure:
            if isinstance(refused.error, BlockedError):
                refused.error.hint += f" A browser might get through. {failure}"
            return refused
        if isinstance(second.error, BlockedError):
            second.error.message += " A browser did not get through either."
        return second

    async def _fill_shell(self, shell: _Outcome) -> _Outcome:
        try:
            second = await self._through_browser()
            if isinstance(second.error, FetchError):
                raise second.error
        except (UnavailableError, FetchError) as failure:
            note = f"This page needs JavaScript, so it may be incomplete. {failure}"
            if shell.error:
                shell.error.hint = f"{shell.error.hint} {note}".strip()
            elif isinstance(failure, FetchError) and shell.document and is_blank(shell.document):
                return replace(shell, error=failure)  # Nothing at all is not a result to keep.
            # The note advises another try, which the cache must not answer.
            passing = isinstance(failure, FetchError) and not isinstance(failure, BlockedError | StatusError)
            noted = replace(shell.response, notes=(*shell.response.notes, note), provisional=passing)
            return replace(shell, response=noted)
        if shell.document and not (second.document and is_better(second.document, shell.document)):
            return shell
        return second

    async def _through_browser(self, after: float = 0) -> _Outcome:
        deadline = self._request.deadline
        if deadline is not None and deadline - time.monotonic() < after + _MIN_RENDER_SECONDS:
            raise FetchError("No time was left for a browser.", "Fetch this page on its own.")
        if self._host.plugins.implementing("render"):
            await asyncio.sleep(after)
        return await self._off_loop(self._judge, await render(self._cascade, self._request))


def _blocked(response: Response, block: Block) -> BlockedError:
    wait = response.retry_after
    hint = f"The site asks for a wait of {wait:.0f} seconds." if wait else "Do not retry. Look for another source."
    return BlockedError(f"A bot wall ({block.reason}) answered in place of the page.", hint, block.reason)
