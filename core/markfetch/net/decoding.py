"""Reads a response body under a cap, however far it inflates."""

import io
import zlib
from collections.abc import AsyncIterator, Iterator

from markfetch.net.http_errors import AnswerError

ACCEPT_ENCODING = "gzip, br"
STEP = 1024 * 1024


class _Gzip:
    def __init__(self) -> None:
        self._stream = zlib.decompressobj(zlib.MAX_WBITS | 32)

    def feed(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._stream.eof:
                if not data.startswith(b"\x1f"):
                    return  # Padding after the end, which browsers ignore too.
                self._stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
            yield (piece := self._stream.decompress(data, STEP))
            data = self._stream.unconsumed_tail or self._stream.unused_data
            if not data and len(piece) < STEP:
                return

    def finished(self) -> bool:
        return self._stream.eof


class _Deflate(_Gzip):
    """The name means a zlib stream, but some servers send the bare data, without its header."""

    def __init__(self) -> None:
        super().__init__()
        self._started = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        if data and not self._started:
            self._started = True
            if data[0] & 0x0F != zlib.DEFLATED:
                self._stream = zlib.decompressobj(-zlib.MAX_WBITS)
        return super().feed(data)


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self._stream = brotli.Decompressor()
        self._error = brotli.error

    def feed(self, data: bytes) -> Iterator[bytes]:
        try:
            while piece := self._stream.process(data, output_buffer_limit=STEP):
                yield piece
                data = b""
        except self._error as error:
            raise zlib.error from error

    def finished(self) -> bool:
        return bool(self._stream.is_finished())


async def read_body(raw: AsyncIterator[bytes], encoding: str, limit: int) -> bytes:
    """The decoded body. Reading stops once it passes `limit`; the caller decides what that means."""
    decoder = _decoder(encoding.strip().lower())
    body = io.BytesIO()  # It hands over its bytes without a copy, where joining pieces would double the memory.
    started = False
    try:
        async for data in raw:
            started |= bool(data)
            for piece in decoder.feed(data) if decoder else (data,):
                body.write(piece)
                if body.tell() > limit:
                    return body.getvalue()
    except zlib.error:
        raise AnswerError(
            f"The body is not valid {encoding.strip()}.", "The fault is the site's. Try again later."
        ) from None
    if decoder and started and not decoder.finished():
        raise AnswerError("The body was cut short.", "Try again.")
    return body.getvalue()


def _decoder(encoding: str) -> _Gzip | _Brotli | None:
    if encoding in ("gzip", "x-gzip"):
        return _Gzip()
    if encoding == "deflate":
        return _Deflate()
    if encoding == "br":
        return _Brotli()
    if "," in encoding or encoding in ("zstd", "compress"):
        raise AnswerError(
            f"The site used an encoding that was not offered: {encoding[:40]}.", "Look for another source."
        )
    return None  # Misconfigured servers put a charset or `none` here, and browsers ignore it.
