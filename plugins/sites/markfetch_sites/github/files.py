"""A repository's front page, its folders and its files."""

import asyncio
import re
from base64 import b64decode
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote, urljoin

from markfetch import Document, Response, code_block, escape_markdown, markdown_link
from markfetch_sites.github.api import Api
from markfetch_sites.handling import json_of
from markfetch_sites.user_markdown import with_links_resolved
from markfetch_sites.writing import Writer, day

MAX_LISTED = 1000
_MARKDOWN = (".md", ".markdown", ".mdx", ".mdown")
_FRONT_MATTER = re.compile(r"---\r?\n(\w+:.*?)\r?\n---(?:\r?\n|$)", re.DOTALL)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp)(?:\?|$)", re.IGNORECASE)


async def repository(api: Api) -> Document:
    about, readme = await asyncio.gather(api.json(""), api.get("/readme"))
    writer = Writer(about["full_name"])
    writer.add(escape_markdown(about.get("description") or ""))
    license_id = (about.get("license") or {}).get("spdx_id")
    writer.facts(
        {
            "Status": about.get("archived") and "archived",
            "Fork of": (about.get("parent") or {}).get("full_name"),
            "Website": about.get("homepage"),
            "Language": about.get("language"),
            "Licence": license_id != "NOASSERTION" and license_id,
            "Topics": ", ".join(about.get("topics") or ()),
            "Stars": about.get("stargazers_count"),
            "Forks": about.get("forks_count"),
            "Open issues and pull requests": about.get("open_issues_count"),
            "Last push": day(about.get("pushed_at")),
        }
    )
    branch = quote(about["default_branch"])
    writer.add(markdown_link("Files", f"https://github.com/{about['full_name']}/tree/{branch}"))
    if readme.status == 404:
        writer.add("This repository has no README.")
    else:
        entry = json_of(readme)
        path = f"{branch}/{quote(entry['path'])}"
        # Past 1 MB the API leaves the content out.
        body = b64decode(entry["content"]) if entry.get("content") else (await api.raw(path)).body
        _add_readme(writer, api, path, Response("", body).text, branch)
    return writer.document(author=about["owner"]["login"], published_date=day(about.get("created_at")))


async def folder(api: Api, path: str) -> Document:
    # The URL does not say where a branch's name ends, so longer names are tried in turn.
    segments = path.split("/")
    for cut in range(1, min(3, len(segments)) + 1):
        branch = "/".join(segments[:cut])
        response = await api.get(f"/contents/{'/'.join(segments[cut:])}".rstrip("/"), ref=unquote(branch))
        if response.status != 404:
            break
    entries: list[dict[str, Any]] | dict[str, Any] = json_of(response)
    if isinstance(entries, dict):
        return await file(api, path, f"https://github.com/{api.repository}/blob/{path}")
    writer = Writer(f"{api.repository}/{unquote(path)}")
    entries.sort(key=lambda entry: entry["type"] != "dir")
    writer.add("\n".join(map(_listed, entries)))
    if len(entries) >= MAX_LISTED:
        writer.notes.append(f"GitHub lists only a folder's first {MAX_LISTED:,} entries.")
    readmes = (
        each["name"] for each in entries if each["type"] == "file" and re.match(r"(?i)readme(\.\w+)?$", each["name"])
    )
    if name := next(readmes, None):
        _add_readme(writer, api, f"{path}/{name}", (await api.raw(f"{path}/{name}")).text, branch)
    return writer.document()


async def file(api: Api, path: str, url: str) -> Document:
    raw = await api.raw(path)
    title = f"{api.repository}/{unquote(path)}"
    if not raw.is_text or raw.suffix == ".ipynb":
        # GitHub calls every file text/plain or octet-stream, so the extractors go by its name and bytes.
        document = await asyncio.to_thread(api.context.extract, Response(url, raw.body))
        return replace(document, title=document.title or title)
    if raw.body.startswith(b"version https://git-lfs"):
        notes = (f"This is a Git LFS pointer. The file is at https://media.githubusercontent.com/media/{title}.",)
        return Document(code_block(raw.text), title=title, notes=notes)
    writer = Writer(title)
    _add_text(writer, api, path, raw.text, path.partition("/")[0], under=0)
    return writer.document()


def _listed(entry: dict[str, Any]) -> str:
    name = entry["name"] + ("/" if entry["type"] == "dir" else "")
    return f"- {markdown_link(name, entry['html_url']) if entry.get('html_url') else escape_markdown(name)}"


def _add_readme(writer: Writer, api: Api, path: str, text: str, branch: str) -> None:
    writer.heading(2, escape_markdown(unquote(path.rpartition("/")[2])), "readme")
    _add_text(writer, api, path, text, branch, under=1)


def _add_text(writer: Writer, api: Api, path: str, text: str, branch: str, under: int) -> None:
    def resolve(target: str) -> str:
        site = "raw.githubusercontent.com/{}" if _PICTURE.search(target) else "github.com/{}/blob"
        root = f"https://{site.format(api.repository)}"
        return f"{root}/{branch}{target}" if target.startswith("/") else urljoin(f"{root}/{path}", target)

    suffix = Response(path).suffix
    if suffix in _MARKDOWN:
        if front := _FRONT_MATTER.match(text):
            writer.add(code_block(front[1], "yaml"))
            text = text[front.end() :]
        writer.post(with_links_resolved(text, resolve), under)
    else:
        writer.add(code_block(text, suffix[1:] if suffix[1:].isalnum() else ""))
