"""Tells document formats apart: by the bytes first, then the media type, then the name."""

import re

from markfetch import Response

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_PDF_HEADER = re.compile(rb"%PDF-\d\.\d")
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
_OFFICE_TYPES = re.compile(r"officedocument|opendocument|msword|ms-(?:word|excel|powerpoint)|epub")
_OFFICE_SUFFIXES = re.compile(r"\.(?:do[ct][xm]?|xl[st][xmb]?|p(?:pt|ps|ot)[xm]?|o[dt][tsp]|epub)")


def is_pdf(body: bytes) -> bool:
    header = _PDF_HEADER.search(body, 0, 1024)
    if header is None:
        return False
    # Readers allow junk before the header, such as a server's warning; a page about PDF has no trailer.
    return not body[: header.start()].strip(b"\xef\xbb\xbf \t\r\n") or body[-64:].rstrip().endswith(b"%%EOF")


def is_office(body: bytes) -> bool:
    """Whether it is RTF, or in one of the containers that Office files and e-books use."""
    return body.startswith((ZIP, OLE)) or bool(_RTF.match(body))


def claims_office(response: Response) -> bool:
    return bool(_OFFICE_TYPES.search(response.media_type) or _OFFICE_SUFFIXES.fullmatch(response.suffix))


def opening(response: Response, size: int = 2048) -> bytes:
    """The first bytes of text without a byte-order mark or leading space, and with UTF-16 narrowed to ASCII."""
    start = response.body[:size]
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.replace(b"\0", b"")
    return start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
