import asyncio
import contextlib

import pytest
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived

from markfetch import FetchError, TooLargeError


class Http2Site:
    """Answers `/N` with N bytes, and `/short` with fewer than it declares."""

    def __init__(self):
        self.writers = []

    async def converse(self, reader, writer):
        self.writers.append(writer)
        connection, unsent = H2Connection(H2Configuration(client_side=False, header_encoding="ascii")), {}
        connection.initiate_connection()
        with contextlib.suppress(OSError):
            while data := await reader.read(65536):
                for event in connection.receive_data(data):
                    if isinstance(event, RequestReceived):
                        name = dict(event.headers)[":path"][1:]
                        unsent[event.stream_id] = int(name) if name.isdecimal() else 5
                        length = [("content-length", "9")] if name == "short" else []
                        connection.send_headers(
                            event.stream_id, [(":status", "200"), ("content-type", "text/plain"), *length]
                        )
                for stream in list(unsent):
                    while size := min(unsent[stream], connection.local_flow_control_window(stream), 16384):
                        unsent[stream] -= size
                        connection.send_data(stream, b"a" * size, end_stream=not unsent[stream])
                        if not unsent[stream]:
                            del unsent[stream]
                            break
                writer.write(connection.data_to_send())


@pytest.fixture
async def site(authority):
    site, tls = Http2Site(), authority.serving()
    tls.set_alpn_protocols(["h2"])
    server = await asyncio.start_server(site.converse, "127.0.0.1", 0, ssl=tls)
    site.url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield site
    server.close()
    for writer in site.writers:
        writer.transport.abort()
    await asyncio.sleep(0.01)


async def test_requests_share_one_connection(web, site):
    sizes = [1, 10, 1000, 300_000]
    documents = await asyncio.gather(*(web.fetch(f"{site.url}/{size}") for size in sizes))
    assert [len(document.markdown) for document in documents] == sizes
    assert len(site.writers) == 1


async def test_an_abandoned_download_does_not_stall_the_site(make_web, site):
    web = make_web(extract={"max_response_bytes": 1_000_000})
    with pytest.raises(TooLargeError):
        await web.fetch(f"{site.url}/40000000")
    assert len((await web.fetch(f"{site.url}/900000")).markdown) == 900_000


async def test_a_body_cut_short(web, site):
    with pytest.raises(FetchError, match="broke off"):
        await web.fetch(f"{site.url}/short")


async def test_a_connection_closed_while_idle_is_replaced(web, site):
    await web.fetch(f"{site.url}/1")
    site.writers[0].transport.abort()
    assert (await web.fetch(f"{site.url}/2")).markdown == "aa"
