"""Reads the pages of a Redlib mirror."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urljoin, urlsplit

from markfetch import Document
from markfetch_sites.handling import attribute_in, number_in, text_in
from markfetch_sites.reddit.posts import CutOff, Post, Reply, listing, thread
from markfetch_sites.reddit.targets import SITE, Target

if TYPE_CHECKING:
    from turbohtml import Document as Tree
    from turbohtml import Element

    from markfetch import Context

# The mirror serves Reddit's pictures under its own address, which is no use to the reader.
_MEDIA = {"/img/": "https://i.redd.it/", "/preview/pre/": "https://preview.redd.it/"}


def read(tree: Tree, target: Target, context: Context[Any]) -> Document | None:
    tree.rewrite_links(_original)
    if target.kind == "listing":
        if tree.select_one("#posts, #column_one") is None:
            return None
        elements = tree.select("#column_one .post[id], #posts .post[id], #posts > .comment")
        posts = [(_post if each.has_class("post") else _own_comment)(each, target, context) for each in elements]
        after = parse_qs(urlsplit(attribute_in(tree, "footer a[href*='after=']", "href")).query).get("after", [""])
        return listing(posts, target, after[0])
    if (element := tree.select_one(".post.highlighted")) is None:
        return None
    total = number_in(text_in(tree, "#comment_count"))
    return thread(_post(element, target, context, total), list(_entries(tree, context)), target)


def _original(link: str) -> str:
    return next((site + link.removeprefix(path) for path, site in _MEDIA.items() if link.startswith(path)), link)


def _post(element: Element, target: Target, context: Context[Any], total: int | None = None) -> Post:
    labels = [text_in(label) for label in element.select(".post_title :is(.post_flair, .nsfw, .spoiler)")]
    element.remove(".post_flair, .post_title :is(.nsfw, .spoiler)")
    link = attribute_in(element, "#post_url, a.post_media_image, a.post_thumbnail", "href")
    return Post(
        title=text_in(element, ".post_title"),
        permalink=attribute_in(element, ".post_title a, a.post_comments", "href")
        or target.path.partition("/comment/")[0],
        author=text_in(element, ".post_author").removeprefix("u/"),
        subreddit=text_in(element, ".post_subreddit"),
        score=number_in(attribute_in(element, ".post_score", "title")),
        comments=number_in(attribute_in(element, ".post_comments", "title")) if total is None else total,
        date=_date(element),
        body=_markdown(context, element.select_one(".post_body")),
        links=[urljoin(SITE, link)] if link and "/comments/" not in link else [],
        labels=labels,
    )


def _own_comment(element: Element, target: Target, context: Context[Any]) -> Post:
    return Post(
        title=attribute_in(element, ".comment_link", "title")
        or text_in(element, ".comment_link").removeprefix("Comment on "),
        permalink=attribute_in(element, ".comment_link", "href"),
        author=target.path.split("/")[2],
        subreddit=text_in(element, ".comment_subreddit"),
        score=number_in(attribute_in(element, ".comment_score", "title")),
        date=_date(element),
        body=_markdown(context, element.select_one(".md")),
        is_comment=True,
    )


def _entries(tree: Tree, context: Context[Any]) -> Iterator[Reply | CutOff]:
    depths: dict[str | None, int] = {}
    for element in tree.select(".thread .comment[id], .thread a.deeper_replies"):
        holder = element.parent
        parent = None if holder is None else holder.closest(".comment[id]")
        depth = 0 if parent is None else depths[parent.attr("id")] + 1
        if element.tag == "a":
            yield CutOff(depth, number_in(text_in(element)) or 0, element.attr("href") or "")
            continue
        depths[element.attr("id")] = depth
        summary = element.select_one("summary")
        yield Reply(
            depth=depth,
            id=element.attr("id") or "",
            author=text_in(summary, ".comment_author").removeprefix("u/"),
            score=number_in(attribute_in(element, ".comment_score", "title")),
            date=_date(element),
            body=_markdown(context, element.select_one(".comment_body")),
        )


def _markdown(context: Context[Any], body: Element | None) -> str:
    return "" if body is None else context.to_markdown(body.inner_html, SITE)


def _date(element: Element) -> str | None:
    try:
        return datetime.strptime(attribute_in(element, ".created", "title")[:11], "%b %d %Y").date().isoformat()
    except ValueError:
        return None
