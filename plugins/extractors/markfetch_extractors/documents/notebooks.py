"""Reads notebook formats 3 and 4."""

import re
from collections.abc import Callable
from typing import Any

from markfetch import Document, Response, code_block, with_fence_closed
from markfetch_extractors.documents import writing
from markfetch_extractors.documents.isolation import damaged

_TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_EMBEDDED_IMAGE = re.compile(r"!\[([^\[\]]*)\]\((?:data|attachment):[^()]*\)|<img\s[^<>]*?src=[\"']data:[^<>]*>")
_TITLE = re.compile(r"\s*# +(.+)")
_LANGUAGE = re.compile(r"[\w+#.-]+")
_FORMAT_3_NAMES = {"text": "text/plain", "html": "text/html", "latex": "text/latex", "png": "image/png"}


def read(response: Response, to_markdown: Callable[[str, str], str]) -> Document | None:
    try:
        notebook = response.json()
    except (ValueError, RecursionError) as error:
        if '"cell_type"' in response.text:
            raise damaged("notebook", error) from None
        return None
    cells = notebook.get("cells") or [
        cell for sheet in _objects(notebook.get("worksheets")) for cell in _objects(sheet.get("cells"))
    ]
    cells = [cell for cell in _objects(cells) if "cell_type" in cell]
    if not cells and "nbformat" not in notebook:
        return None
    metadata = _object(notebook.get("metadata"))
    language = _object(metadata.get("language_info")).get("name") or _object(metadata.get("kernelspec")).get("language")
    blocks = []
    for cell in cells:
        source = _text(cell.get("source", cell.get("input")))
        if cell["cell_type"] == "markdown":
            blocks.append(with_fence_closed(_EMBEDDED_IMAGE.sub(lambda image: _picture(image[1]), source)))
        elif cell["cell_type"] == "heading":
            level = cell.get("level")
            blocks.append(f"{'#' * min(6, max(1, level if isinstance(level, int) else 1))} {source}")
        elif source:
            name = _LANGUAGE.match(str(language or cell.get("language") or "")) if cell["cell_type"] == "code" else None
            blocks.append(code_block(source, name[0].lower() if name else ""))
        blocks += _outputs(_objects(cell.get("outputs")), lambda html: to_markdown(f"<body>{html}", response.url))
    heading = next(filter(None, map(_TITLE.match, blocks)), None)
    authors = ", ".join(str(author["name"]) for author in _objects(metadata.get("authors")) if author.get("name"))
    return Document(
        "\n\n".join(filter(None, blocks)),
        title=_text(metadata.get("title")) or (heading[1].strip() if heading else None),
        author=authors or None,
    )


def _outputs(outputs: list[dict[str, Any]], from_html: Callable[[str], str]) -> list[str]:
    blocks: list[str] = []
    printed: list[str] = []
    for output in outputs:
        if output.get("output_type") == "stream":  # One stream is saved in as many pieces as it arrived in.
            printed.append(_joined(output.get("text")))
            continue
        blocks += [_terminal("".join(printed)), _result(output, from_html)]
        printed = []
    return [*blocks, _terminal("".join(printed))]


def _result(output: dict[str, Any], from_html: Callable[[str], str]) -> str:
    if "ename" in output:
        lines = output.get("traceback") or f"{output['ename']}: {output.get('evalue', '')}"
        return _terminal(_joined(lines, "\n"))
    data = _object(output.get("data"))
    data = data or {kind: output[name] for name, kind in _FORMAT_3_NAMES.items() if name in output}
    plain, html = _text(data.get("text/plain")), _text(data.get("text/html"))
    if written := _text(data.get("text/markdown") or data.get("text/latex")):
        return with_fence_closed(written)
    # An object's default description says nothing; its HTML may.
    described = bool(plain) and not (plain.startswith("<") and plain.endswith(">"))
    if html and ("<table" in html or not described) and (markdown := from_html(html).strip()):
        return markdown
    if any(kind.startswith("image/") for kind in data):
        return _picture(plain if described and "\n" not in plain else "")
    return _terminal(plain)


def _terminal(text: str) -> str:
    """As it was last seen: without colours, and with each progress bar once."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _TERMINAL_CODE.sub("", text).split("\n"))
    shown = "\n".join(lines).strip("\n").rstrip()
    return code_block(shown, "output") if shown else ""


def _picture(description: str | None) -> str:
    return f"[Image: {writing.one_line(description)}]" if description else "[Image]"


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _joined(value: object, between: str = "") -> str:
    """The format allows a string or a list of lines."""
    return between.join(map(str, value)) if isinstance(value, list) else str(value or "")


def _text(value: object) -> str:
    return _joined(value).replace("\r\n", "\n").strip("\n").rstrip()
