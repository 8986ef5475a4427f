"""Stack Exchange questions with every answer and comment, from its API."""

from __future__ import annotations

import asyncio
import re
from collections import defaultdict
from html import unescape
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from markfetch import Access, Document, FetchError, Plugin, Request, Section, escape_markdown, hookimpl
from markfetch_sites.handling import BaseUrl, expected_shape, host_of, wants_the_page_itself
from markfetch_sites.writing import Comment, Writer, bold, counted, day, line_of

if TYPE_CHECKING:
    from markfetch import Context

MAX_PAGES = 5
_POST = re.compile(r"https?://[^/]+/(questions|q|a)/(\d+)(?:[/?]|$)")
_QUOTA_HINT = "Without stackexchange.key, an address has 300 requests a day."

Item = dict[str, Any]


class StackexchangeSettings(Section):
    api_url: BaseUrl = "https://api.stackexchange.com/2.3"
    key: SecretStr | None = None


PLUGIN = Plugin(
    hosts=(
        "stackoverflow.com",
        "stackexchange.com",
        "serverfault.com",
        "superuser.com",
        "askubuntu.com",
        "mathoverflow.net",
        "stackapps.com",
    ),
    settings=StackexchangeSettings,
)


@hookimpl
async def fetch(request: Request, context: Context[StackexchangeSettings]) -> Document | None:
    if not (found := _POST.match(request.url)) or wants_the_page_itself(request):
        return None
    api = _Api(context, host_of(request.url).removeprefix("www."))
    with expected_shape("Stack Exchange"):
        number = (await api.one(f"answers/{found[2]}"))["question_id"] if found[1] == "a" else found[2]
        question, answers = await asyncio.gather(
            api.one(f"questions/{number}"), api.all(f"questions/{number}/answers", sort="votes")
        )
        ids = [question["question_id"], *(answer["answer_id"] for answer in answers)]
        try:
            comments = await api.all(f"posts/{';'.join(map(str, ids[:100]))}/comments", sort="votes")
            if len(ids) > 100:
                api.notes.append("Comments are shown on the first 99 answers only.")
        except FetchError as error:
            comments = []
            api.notes.append(f"Comments are missing: {error.message}")
        return await asyncio.to_thread(_question, context, request.url, question, answers, comments, api.notes)


class _Api:
    def __init__(self, context: Context[StackexchangeSettings], site: str) -> None:
        self._context, self._site = context, site
        self.notes: list[str] = []

    async def one(self, path: str) -> Item:
        if not (items := (await self._page(path))["items"]):
            raise FetchError("The Stack Exchange API has no such post.", "It may have been deleted or moved.")
        return dict(items[0])

    async def all(self, path: str, **parameters: object) -> list[Item]:
        items: list[Item] = []
        for number in range(1, MAX_PAGES + 1):
            page = await self._page(path, page=number, pagesize=100, **parameters)
            items += page["items"]
            if not page.get("has_more"):
                return items
            if page.get("backoff"):
                break
        self.notes.append(f"Only the {len(items)} {path.rpartition('/')[2]} with the most votes are shown.")
        return items

    async def _page(self, path: str, **parameters: object) -> Item:
        context, method = self._context, re.sub(r"[\d;]+", "", path)
        if reason := await context.recall("throttled") or await context.recall(method):
            raise FetchError(reason, _QUOTA_HINT)
        key = {"key": context.settings.key.get_secret_value()} if context.settings.key else {}
        response = await context.get(
            f"{context.settings.api_url}/{path}",
            params={"site": self._site, "filter": "withbody", **parameters, **key},
            access=Access.API,
        )
        page: Item = response.json() if response.status in (200, 400) or "json" in response.media_type else {}
        if response.status == 429 or page.get("error_name") == "throttle_violation":
            wait = re.search(r"(\d{1,9}) seconds", page.get("error_message", ""))
            reason = "The Stack Exchange API's rate limit is used up."
            await context.remember("throttled", reason, int(wait[1]) if wait else 600)
            raise FetchError(reason, _QUOTA_HINT)
        if "error_name" in page:
            raise FetchError(f"The Stack Exchange API refused the request ({page['error_name']}).")
        response.raise_for_status()
        if page.get("backoff"):  # Ignoring it gets the address banned.
            await context.remember(method, "The Stack Exchange API asked for a pause.", page["backoff"])
        return page


def _question(
    context: Context[Any], url: str, question: Item, answers: list[Item], comments: list[Item], notes: list[str]
) -> Document:
    writer = Writer(unescape(question["title"]))
    writer.notes += notes
    by_post = defaultdict(list)
    for comment in sorted(comments, key=lambda comment: comment["creation_date"]):
        by_post[comment["post_id"]].append(comment)

    def write(post: Item, number: int, under: int) -> None:
        writer.post(context.to_markdown(post["body"], url), under)
        if by_post[number]:
            writer.add("Comments:")
            writer.tree(
                Comment(
                    0, _byline(each), context.to_markdown(each["body"], url), f"comment{each['comment_id']}_{number}"
                )
                for each in by_post[number]
            )

    closed = question.get("closed_reason") and f"closed: {escape_markdown(unescape(question['closed_reason']))}"
    writer.add(line_of(_byline(question), closed))
    write(question, question["question_id"], under=1)
    for answer in sorted(answers, key=lambda answer: not answer.get("is_accepted")):
        kind = "Accepted answer" if answer.get("is_accepted") else "Answer"
        writer.heading(2, f"{kind} by {_byline(answer).replace('**', '')}", str(answer["answer_id"]))
        write(answer, answer["answer_id"], under=2)
    if not answers:
        writer.add("No answers yet.")
    extra = {
        "score": question.get("score"),
        "answers": len(answers),
        "tags": ", ".join(question.get("tags", ())),
        "license": question.get("content_license"),
    }
    return writer.document(
        author=_author(question),
        published_date=day(question["creation_date"]),
        site_name=host_of(url),
        canonical_url=question.get("link"),
        extra=extra,
    )


def _author(post: Item) -> str | None:
    return unescape(post.get("owner", {}).get("display_name", "")) or None


def _byline(post: Item) -> str:
    score = post.get("score") or (None if "comment_id" in post else 0)
    edited = post.get("last_edit_date") and f"edited {day(post['last_edit_date'])}"
    return line_of(bold(_author(post)), counted(score, "vote"), day(post["creation_date"]), edited)
