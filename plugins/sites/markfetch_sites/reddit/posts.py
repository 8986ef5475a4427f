"""Threads and listings as documents, the same whichever tier supplied them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urljoin

from markfetch import Document, escape_markdown, markdown_link
from markfetch_sites.reddit.targets import SITE, Target
from markfetch_sites.writing import Comment, Writer, address, bold, counted, line_of

PREVIEW_CHARS = 300
_CUT_SHORT = re.compile(r"\s*\[[^\]]*(?:\]\([^)]*)?$|\s+\S*$")


@dataclass(frozen=True, kw_only=True)
class Post:
    """A submission or, in a user's listing, a comment under the submission's title."""

    title: str
    permalink: str
    author: str = ""
    subreddit: str = ""
    score: int | None = None
    comments: int | None = None
    date: str | None = None
    body: str = ""
    links: Sequence[str] = ()
    labels: Sequence[str] = ()
    is_comment: bool = False


@dataclass(frozen=True, kw_only=True)
class Reply:
    depth: int
    id: str = ""
    author: str = ""
    score: int | None = None
    date: str | None = None
    body: str = ""


@dataclass(frozen=True)
class CutOff:
    """Replies that Reddit left out. It does not always say how many."""

    depth: int
    count: int = 0
    permalink: str = ""


def thread(post: Post, entries: Sequence[Reply | CutOff], target: Target) -> Document:
    writer = Writer(post.title)
    writer.add(_byline(post))
    writer.add("\n".join(f"- {address(link)}" for link in post.links))
    writer.post(post.body, under=2)
    if entries:
        writer.heading(2, "Comments")
        writer.tree(_comment(entry, post) for entry in entries)
    shown = sum(isinstance(entry, Reply) for entry in entries)
    if target.one_comment:
        writer.notes.append(f"This is one comment in its context. The whole thread is {_absolute(post.permalink)}.")
    elif post.comments and post.comments > shown:
        writer.notes.append(f"{shown:,} of {post.comments:,} comments are shown; the others were cut off or removed.")
    return writer.document(
        author=post.author or None,
        published_date=post.date,
        site_name="Reddit",
        canonical_url=_absolute(post.permalink),
        extra={"subreddit": post.subreddit, "score": post.score, "comments": post.comments},
    )


def listing(posts: Sequence[Post], target: Target, after: str | None) -> Document:
    writer = Writer(target.title)
    writer.tree(map(_entry, posts))
    if not posts:
        writer.add("There are no posts here.")
    if after:
        writer.add(markdown_link("Next page", target.url(after=after)))
    return writer.document(site_name="Reddit", extra={"posts": len(posts)})


def _entry(post: Post) -> Comment:
    link = markdown_link(post.title, _absolute(post.permalink))
    heading = line_of(f"Comment on {link}" if post.is_comment else link, _byline(post))
    if post.is_comment:
        return Comment(0, heading, post.body)
    text = " ".join(post.body.split())
    # It is Markdown, so a link that the cut would break is left out whole.
    preview = text if len(text) <= PREVIEW_CHARS else _CUT_SHORT.sub("", text[:PREVIEW_CHARS]) + "…"
    return Comment(0, line_of(heading, *(markdown_link("link", link) for link in post.links[:1])), preview)


def _comment(entry: Reply | CutOff, post: Post) -> Comment:
    if isinstance(entry, CutOff):
        text = f"{counted(entry.count, 'more reply', 'more replies') if entry.count else 'More replies'} not shown"
        return Comment(entry.depth, markdown_link(text, _absolute(entry.permalink)) if entry.permalink else text)
    is_poster = entry.author == post.author and entry.author not in ("", "[deleted]")
    heading = line_of(_name(entry.author) + " (OP)" * is_poster, counted(entry.score, "point"), entry.date)
    return Comment(entry.depth, heading, entry.body, entry.id)


def _byline(post: Post) -> str:
    return line_of(
        _name(post.author),
        escape_markdown(post.subreddit),
        counted(post.score, "point"),
        counted(post.comments, "comment"),
        post.date,
        *map(escape_markdown, post.labels),
    )


def _name(author: str) -> str:
    return bold(author.strip("[]"))


def _absolute(permalink: str) -> str:
    return urljoin(SITE, permalink)
