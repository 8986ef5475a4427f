"""Images and embedded media: real addresses for those that say something, and nothing for decoration."""

import re

from turbohtml import Element, Text

from markfetch_extractors.html.edits import discard, names_of

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-orig-file", "data-actualsrc")
_SOURCE_SETS = ("srcset", "data-srcset", "data-lazy-srcset")
_FIRST_CANDIDATE = re.compile(r"\s*(\S*[^\s,])")
_DECORATION = re.compile(r"(?<![a-z])(?:icons?|avatar|gravatar|spacer|spinner|pixel|divider|separator)(?![a-z])")
_EMOJI = re.compile(r"emoji|smil(?:ey|ie)|emoticon")
_SAYS_NOTHING = re.compile(
    r"(?:image|img|photo|picture|icon|logo|thumbnail|alt|null|undefined)?[\s\d_-]*|\S+\.\w{3,4}", re.I
)
_PLAYER = re.compile(r"(?:https?:)?//(?:www\.)?youtube(?:-nocookie)?\.com/embed/([\w-]{11})(?![\w-])")
_EMBEDS_MEDIA = re.compile(r"player|video|embed")
_LARGEST_ICON = 40
_SMALLEST_ILLUSTRATION = 300


def normalise(root: Element) -> None:
    previous = None
    for element in root.select("img, iframe, video, audio"):
        if element.tag != "img":
            _link_to_media(element)
            continue
        alt, source = " ".join((element.attr("alt") or "").split()), _source(element)
        names = names_of(element)
        size = max(_size(element, "width"), _size(element, "height"))
        small = 0 < size <= _LARGEST_ICON
        if _EMOJI.search(names) or (alt and small and (len(alt) < 3 or element.closest("td") is not None)):
            element.replace_with(Text(alt))
            continue
        alt = "" if _SAYS_NOTHING.fullmatch(alt) else alt
        decorative = small or _DECORATION.search(names) or element.attr("role") in ("presentation", "none")
        # Pages repeat an image for each screen size, and for a lightbox.
        repeated = previous is not None and (
            source == previous[0] or (alt and alt == previous[1] and _near(element, previous[2]))
        )
        if (
            decorative
            or (repeated and element.closest("td") is None)
            or not (alt or (source and _illustrates(element, size)))
        ):
            discard(element)
            continue
        previous = (source or None, alt, element)
        element.attrs.update(src=source, alt=alt)
        element.attrs.pop("title", None)


def _near(image: Element, other: Element) -> bool:
    parent = other.parent
    return parent is not None and (parent.parent or parent) in list(image.ancestors)[:3]


def _source(image: Element) -> str:
    sources = [image.attr(name) for name in (*_LAZY_SOURCES, "src")]
    if not any(source and not source.startswith("data:") for source in sources):
        holder = (
            image.parent.find("source") if isinstance(image.parent, Element) and image.parent.tag == "picture" else None
        )
        sets = [each.attr(name) for each in (image, holder) if each is not None for name in _SOURCE_SETS]
        sources = [first[1] for value in sets if value and (first := _FIRST_CANDIDATE.match(value))]
    usable = (source.strip() for source in sources if source and source not in ("true", "false"))
    return next((source for source in usable if not source.lower().startswith(("data:", "blob:", "javascript:"))), "")


def _size(image: Element, name: str) -> int:
    value = (image.attr(name) or "").removesuffix("px")
    return int(value[:6]) if value.isdecimal() else 0


def _illustrates(image: Element, size: int) -> bool:
    """Whether an image with no description is still part of the text."""
    if image.attr("aria-hidden") == "true":
        return False
    if image.attr("alt") is None or image.closest("figure") is not None:
        return True
    return (size == 0 or size >= _SMALLEST_ILLUSTRATION) and image.closest("p") is not None


def _link_to_media(element: Element) -> None:
    holder = element.find("source") or element
    source = element.attr("data-src") or element.attr("src") or holder.attr("src") or ""
    title = " ".join((element.attr("title") or "").split())
    if video := _PLAYER.match(source):
        source = f"https://www.youtube.com/watch?v={video[1]}"
    elif element.tag == "iframe":
        source = source if _EMBEDS_MEDIA.search(source) else ""
    elif element.attr("autoplay") is not None and element.attr("controls") is None:
        source = ""
    if not source or source.startswith(("data:", "blob:")):
        discard(element)
        return
    label = title or {"iframe": "Video" if video else "Embedded content", "audio": "Audio"}.get(element.tag, "Video")
    element.replace_with(Text(" "), Element("a", {"href": source}, [Text(label)]), Text(" "))
