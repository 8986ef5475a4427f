"""`web_diff`: what has changed on a page."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from markfetch.errors import InvalidRequestError, UnavailableError, UnreadableError
from markfetch.escaping import code_block
from markfetch.operations.base import Call, Operation
from markfetch.operations.history import History
from markfetch.operations.options import ContentOptions, Paging, Url
from markfetch.reading.budget import paged
from markfetch.reading.differences import compare
from markfetch.reply import Reply
from markfetch.state.memo import key_of
from markfetch.state.snapshots import Snapshot

UNSAVED_DIFF_SECONDS = 3600


@dataclass(frozen=True)
class Change:
    """How a page differs from its last snapshot."""

    url: str
    status: Literal["baseline", "unchanged", "changed"]
    """`baseline` means that there was no snapshot to compare with."""
    diff: str = ""
    """In unified format."""
    added: int = 0
    removed: int = 0
    since: datetime | None = None
    notes: tuple[str, ...] = ()

    def fields(self) -> dict[str, object]:
        return {
            "url": self.url,
            "status": self.status,
            "since": self.since and self.since.isoformat(timespec="seconds"),
            "lines_added": self.added if self.diff else None,
            "lines_removed": self.removed if self.diff else None,
            "note": " ".join(self.notes),
        }

    def markdown(self) -> str:
        if self.status == "baseline":
            return "There was no earlier snapshot, so this one is saved as the baseline. Ask again to see changes.\n"
        if self.status == "unchanged":
            return "No changes since the last snapshot.\n"
        return code_block(self.diff, "diff") + "\n"


class DiffOptions(ContentOptions):
    selector: str | None = Field(None, description="CSS selector: watch only these elements.")


class DiffParameters(Paging, DiffOptions, Url):
    pass


async def find_change(call: Call, url: str, options: DiffOptions, *, keep_diff: bool = False) -> Change:
    """Fetches afresh, compares, and makes the page the new baseline. `keep_diff` stores the diff for paging."""
    history, request = History.of(call.host), options.request(url, call)
    key = history.key(request)
    before = await history.latest(call.caller, key)
    document, _ = await call.host.document(replace(request, fresh=True))
    if not document.markdown.strip():
        raise UnreadableError("The page has no text now, so its snapshot was left as it was.", "Try again later.")
    if document.provisional:
        raise UnreadableError(
            "Only part of the page came, so its snapshot was left as it was.", " ".join(document.notes)
        )
    now = Snapshot(document.markdown, time.time(), document.extraction_method)
    if before is None:
        await history.snapshots.put(call.caller, key, now)
        return Change(document.url, "baseline", notes=document.notes)
    since = datetime.fromtimestamp(before.taken_at, UTC)
    change = Change(document.url, "unchanged", since=since, notes=document.notes)
    if before.text != now.text:
        hunks, added, removed = await asyncio.to_thread(compare, before.text, now.text)
        diff = f"--- before\n+++ after\n{hunks}"
        change = replace(change, status="changed", diff=diff, added=added, removed=removed)
        if before.method != now.method:
            note = f"The extractor was {before.method} and is now {now.method}, which may explain some changes."
            change = replace(change, notes=(*change.notes, note))
    # Once the baseline is replaced the diff cannot be made again, so it is stored first.
    kept = Snapshot(change.markdown(), now.taken_at) if keep_diff and change.diff else None
    try:
        if kept:
            await history.snapshots.put(call.caller, _diff_key(key), kept)
        await history.snapshots.put(call.caller, key, now)
    except UnavailableError as error:
        if kept:
            await call.host.state.set(key_of("diff", call.caller, key), kept, UNSAVED_DIFF_SECONDS, len(kept.text))
        change = replace(change, notes=(*change.notes, f"The baseline was not updated. {error}"))
    return change


def _diff_key(key: str) -> str:
    return f"{key}:diff"


async def _last_diff(call: Call, parameters: DiffParameters) -> Snapshot:
    history = History.of(call.host)
    key = history.key(parameters.request(parameters.url, call))
    found = [await call.host.state.get(key_of("diff", call.caller, key), Snapshot)]
    with suppress(*([UnavailableError] if found[0] else [])):
        found.append(await history.snapshots.get(call.caller, _diff_key(key)))
    if not any(found):
        raise InvalidRequestError("There is no diff of this page to continue.", "Call again without start_index.")
    return max(filter(None, found), key=lambda snapshot: snapshot.taken_at)


async def _run(call: Call, parameters: DiffParameters) -> Reply:
    if parameters.start_index:
        text = (await _last_diff(call, parameters)).text
        fields: dict[str, object] = {"url": parameters.url, "status": "changed"}
    else:
        change = await find_change(call, parameters.url, parameters, keep_diff=True)
        fields, text = change.fields(), change.markdown()
    return await asyncio.to_thread(paged, fields, text, parameters.start_index, parameters.budget(call.host))


DIFF = Operation(
    "web_diff",
    "Fetch a page afresh and show a unified diff against its last fetch. The first call saves a baseline.",
    DiffParameters,
    _run,
    read_only=False,
)
