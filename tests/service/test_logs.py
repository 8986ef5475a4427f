import logging
import sys

import pytest

from markfetch.logs import Redactor


@pytest.fixture
def logged(make_host):
    host = make_host(
        auth={"keys": "key-of-alice"},
        state={"redis_url": "redis://:p%40ss-of-redis@127.0.0.1"},
        youtube={"api_key": "key-of-youtube"},
        extract={"domain_overrides": {"a.test": {"cookies": {"id": "cookie-of-site", "consent": "1"}}}},
    )
    redactor = Redactor([host.settings, *(plugin.settings for plugin in host.plugins.plugins)])
    return lambda text: redactor.format(
        logging.LogRecord("x", logging.ERROR, "", 0, text, (), sys.exception() and sys.exc_info())
    )


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("got key-of-alice, key-of-youtube and cookie-of-site 1", "got ***, *** and *** 1"),
        ("AUTH p@ss-of-redis", "AUTH ***"),
        (
            "GET https://bob:pw@a.test/x?sig=abc&X-Amz-Credential=def failed",
            "GET https://***@a.test/x?sig=***&X-Amz-Credential=*** failed",
        ),
        ("sent Bearer abc.def twice", "sent Bearer *** twice"),
        ("{'Cookie': 'a=b'}", "{'Cookie': ***"),
        ("[(b'x-api-key', b'abc')]", "[(b'x-api-key', b'***"),
        ("one\nERROR forged\x1b[2J", r"one\nERROR forged\x1b[2J"),
    ],
)
def test_messages(logged, message, ending):
    assert logged(message).endswith(f"x: {ending}")


def test_tracebacks(logged):
    try:
        raise ValueError("key-of-youtube is wrong")
    except ValueError:
        text = logged("failed")
    assert text.endswith("\nValueError: *** is wrong")
    assert "key-of-youtube" not in text
