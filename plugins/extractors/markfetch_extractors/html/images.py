"""Images and embedded media: real addresses for those that say something, and nothing for decoration."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from turbohtml import Element, Text

from markfetch_extractors.html.edits import discard, has_text, names_of
from markfetch_extractors.invisible import strip_invisible

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-orig-file", "data-actualsrc")
_SOURCE_SETS = ("srcset", "data-srcset", "data-lazy-srcset")
_FIRST_CANDIDATE = re.compile(r"\s*(\S*[^\s,])")
_PLACEHOLDER = re.compile(
    r"(?!https?:|file:)[a-z-]{2,}:|(?:true|false)$"
    r"|(?:.*[/_-])?(?:(?:clear|blank|pixel|transparent|1x1)\.gif|placeholder\.(?:gif|png|svg))$",
    re.IGNORECASE,
)
_IMAGE_ADDRESS = re.compile(r"(?=\S*+\Z)(?:https?:)?/\S+\.(?:png|jpe?g|gif|webp|avif)(?:\?\S*)?")
_DECORATION = re.compile(r"(?<![a-z])(?:icons?|avatar|gravatar|spacer|spinner|pixel|divider|separator)(?![a-z])")
_DECORATION_FOLDER = re.compile(r"icons?/|/buttons?/|/spacer\.")
_NUMBER = re.compile(r"\d+")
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
    worded = cache(lambda: {link.attr("href") for link in root.select("a[href]") if has_text(link)})
    for element in root.select("img, iframe, video, audio"):
        if element.tag != "img":
            _link_to_media(element)
        elif _describe(element, worded) and not (previous is not None and _repeats(element, previous)):
            previous = element
        elif element.parent is not None:
            discard(element)


def _describe(image: Element, worded: Callable[[], set[str | None]]) -> bool:
    """Settle an image's address and description, and say whether it is worth keeping.

    `worded` gives the addresses of the links that have text.
    """
    alt, names = " ".join((image.attr("alt") or "").split()), names_of(image)
    size = max(_size(image, "width"), _size(image, "height"))
    small = 0 < size <= _LARGEST_ICON or bool(
        _DECORATION.search(names) or _DECORATION_FOLDER.search(image.attr("src") or "", 0, 300)
    )
    if _EMOJI.search(names) or (alt and small and ((len(alt) < 3 and not alt.isalpha()) or _is_all_of_a_cell(image))):
        image.replace_with(Text(alt))
        return False
    if small or image.attr("role") in ("presentation", "none"):
        # A link that is only an icon needs the icon's name, unless another link names the same place.
        link = image.closest("a[href]") if alt and "avatar" not in names else None
        if link is not None and not has_text(link) and link.attr("href") not in worded():
            image.replace_with(Text(alt))
        return False
    alt, source = "" if _SAYS_NOTHING.fullmatch(alt) else alt, _source(image)
    if not alt and not (source and _illustrates(image, size)):
        return False
    attributes = image.attrs
    attributes["src"], attributes["alt"] = (
        source,
        alt if alt.isascii() and alt.isprintable() else strip_invisible(alt)[0],
    )
    if "title" in attributes:
        del attributes["title"]
    return True


def _is_all_of_a_cell(image: Element) -> bool:
    cell = image.closest("td")
    return cell is not None and not has_text(cell)


def _repeats(image: Element, previous: Element) -> bool:
    """Pages hold an image once for each screen size, and again for a lightbox."""
    if image.closest("td") is not None:
        return False
    link = previous.closest("a")
    if (source := image.attr("src")) and source in (previous.attr("src"), link and link.attr("href")):
        return True
    alt, previous_alt = image.attr("alt") or "", previous.attr("alt") or ""
    if not alt or _NUMBER.sub("", alt) != _NUMBER.sub("", previous_alt):
        return False
    if image.closest("li") is not None:
        # One product's gallery.
        return not _text_follows(previous)
    return (
        alt == previous_alt
        and not set(islice(image.ancestors, 2)).isdisjoint(islice(previous.ancestors, 2))
        and not _text_follows(previous)
    )


def _text_follows(image: Element) -> bool:
    """Whether there is text before the next image."""
    for node in image.following:
        if isinstance(node, Text) and node.data.strip():
            return True
        if isinstance(node, Element) and node.tag == "img":
            break
    return False


def _source(image: Element) -> str:
    return next((source for source in _sources(image) if source and not _PLACEHOLDER.match(source)), "")


def _sources(image: Element) -> Iterator[str]:
    """Where pages put the address, the likeliest first. With lazy loading, `src` is a placeholder."""
    for name in (*_LAZY_SOURCES, "src"):
        yield (image.attr(name) or "").strip()
    picture = image.closest("picture")
    for holder in (image, *islice(picture.iter_elements("source") if picture is not None else (), 3)):
        for name in _SOURCE_SETS:
            if first := _FIRST_CANDIDATE.match(holder.attr(name) or ""):
                yield first[1]
    yield from (value for name in image.attrs if _IMAGE_ADDRESS.fullmatch(value := image.attr(name) or ""))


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
