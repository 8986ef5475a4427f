"""Text as it came: JSON, Markdown and plain text. It is also the last resort for HTML."""

import json
import re

from markfetch import Context, Document, Plugin, Request, Response, hookimpl

PLUGIN = Plugin(priority=90)

_MARKDOWN_TYPES = ("text/markdown", "text/x-markdown", "text/mdx")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
# What servers send for a file whose kind they do not know.
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream")
# Frontmatter that is followed by more keys is one of several YAML documents.
_MARKDOWN_START = re.compile(r"---\n[\w\"'](?!(?s:.{0,4000}?)\n---\n[\w.-]+:\s)|\s*#{1,2} \S[^\n]*\n\n")
_JSON_START = re.compile(r"\s*[{\[]")


@hookimpl
def extract(response: Response, request: Request, context: Context[None]) -> Document | None:
    if response.is_html:
        from markfetch_extractors.html.fallback import extract_with

        return extract_with(lambda page: Document(page.body.to_text().strip()), response, request, context)
    if not response.is_text:
        return None
    text = response.text.replace("\r\n", "\n").replace("\r", "\n")
    if _is_markdown(response, text):
        from markfetch_extractors.served_markdown import read

        return read(text, response.url)
    return Document(_trimmed(text), extraction_method="json" if _is_json(response, text) else "text")


def _is_markdown(response: Response, text: str) -> bool:
    if response.media_type not in _VAGUE_TYPES:
        return response.media_type in _MARKDOWN_TYPES
    if response.suffix not in ("", ".txt"):
        return response.suffix in _MARKDOWN_SUFFIXES
    return bool(_MARKDOWN_START.match(text))


def _is_json(response: Response, text: str) -> bool:
    if response.media_type.endswith(("/json", "+json")):
        return True
    try:
        return bool(_JSON_START.match(text)) and json.loads(text) is not None
    except (ValueError, RecursionError):
        return False


def _trimmed(text: str) -> str:
    """Without blank lines at either end. The first line keeps its indentation."""
    text = text.rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
