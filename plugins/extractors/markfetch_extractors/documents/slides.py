"""Finds where each slide begins, which anydoc does not say: a marked picture is put first on each."""

import re

from markfetch_extractors.documents import writing
from markfetch_extractors.documents.package import Package, attribute, open_styles

_MARK = "markfetchSlideBegins7f3a"
_SHAPES = re.compile(rb"<(\w+:|)spTree(?:\s[^>]*)?(?<!/)>")
_PICTURE = b'<%(p)bpic><%(p)bnvPicPr><%(p)bcNvPr id="0" name="" descr="%(mark)b"/></%(p)bnvPicPr></%(p)bpic>'
_OPEN_PAGE = re.compile(rb"<draw:page(?:\s[^>]*)?(?<!/)>")
_OPEN_PAGE_NUMBER = re.compile(rb"<text:page-number\b[^>]*>&lt;[^<]*</text:page-number>")
_HIDDEN = re.compile(rb"""<(?:\w+:)?sld\s[^>]*?\bshow=["'](?:0|false)""")
_OPEN_TITLE = b'<draw:frame presentation:class="title"><draw:text-box><text:p>%s</text:p></draw:text-box></draw:frame>'


class Deck:
    def __init__(self, package: Package) -> None:
        self._package = package

        main = package.main_part()
        related = package.related(main)
        ids = (attribute(slide, "id") for slide in package.xml(main).iterfind("{*}sldIdLst/{*}sldId"))
        self._parts = [related.get(each, ("", ""))[1] for each in ids]
        self._count = len(self._parts)

    def marked(self) -> bytes:
        changed = {
            part: self._mark_slide(part, index) for index, part in enumerate(self._parts) if part in self._package.names
        }
        if not self._parts:
            content = _OPEN_PAGE_NUMBER.sub(b"", self._package.read("content.xml"))
            changed["content.xml"] = _OPEN_PAGE.sub(self._mark_open_page, content)
        return self._package.with_parts(changed)

    def hidden(self) -> list[int]:
        """The numbers of the slides that a slide show skips."""
        if self._parts:
            return [number for number, part in enumerate(self._parts, 1) if _HIDDEN.search(self._package.read(part))]
        root = self._package.xml("content.xml")
        styles = open_styles(root, "visibility", "hidden")
        pages = root.iterfind(".//{*}presentation/{*}page")
        return [number for number, page in enumerate(pages, 1) if attribute(page, "style-name") in styles]

    def _mark_slide(self, part: str, index: int) -> bytes:
        mark = f"{_MARK}{index}".encode()
        return _SHAPES.sub(
            lambda tree: tree[0] + _PICTURE % {b"p": tree[1], b"mark": mark}, self._package.read(part), count=1
        )

    def _mark_open_page(self, page: re.Match[bytes]) -> bytes:
        self._count += 1
        return page[0] + _OPEN_TITLE % f"{_MARK}{self._count - 1}".encode()

    def split(self, markdown: str) -> list[str | None]:
        """Each slide's Markdown, or None for one that could not be read."""
        before, *found = re.split(rf"^(?:#+ )?{_MARK}(\d+)$", markdown, flags=re.MULTILINE)
        slides: list[str | None] = [None] * self._count
        for index, text in zip(map(int, found[::2]), found[1::2], strict=True):
            name = "" if re.search("^#+ ", text, re.MULTILINE) else f"## Slide {index + 1}"
            slides[index] = "\n\n".join(filter(None, [before.strip(), name, text.strip(), self._comments(index)]))
            before = ""
        return slides if found else [markdown]

    def _comments(self, index: int) -> str:
        parts = self._package.targets(self._parts[index], "comments") if self._parts else []
        # The old form holds `text`; the threaded one, paragraphs.
        texts = (
            "".join(each.itertext())
            for part in parts
            for each in self._package.xml(part).iter()
            if each.tag.endswith(("}text", "}p"))
        )
        return writing.labelled_list("Comments", [text for text in texts if text.strip()])
