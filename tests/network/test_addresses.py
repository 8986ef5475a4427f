"""The address guard and URL rules as pure functions: nothing here connects."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markfetch import InvalidRequestError, PolicyError
from markfetch.net.addresses import AllowList, Guard, is_public, literal
from markfetch.net.urls import lacks_scheme, may_share_credentials, normalise

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

FORBIDDEN = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/4",
    "240.0.0.0/4",
]
FORBIDDEN_V6 = [
    "::/96",
    "fc00::/7",
    "fe80::/10",
    "fec0::/10",
    "ff00::/8",
    "2001:db8::/32",
    "2001::/32",
    "64:ff9b:1::/48",
]


def within(networks):
    return st.sampled_from([ip_network(each) for each in networks]).flatmap(
        lambda network: st.integers(0, network.num_addresses - 1).map(network.__getitem__)
    )


def spellings(address):
    number, (a, b, c, d) = int(address), address.packed
    return [
        str(address),
        f"{address}.",
        str(number),
        f"0x{number:X}",
        f"0{number:o}",
        f"0{a:o}.0x{b:x}.{c}.0{d:o}",
        f"{a}.{number & 0xFFFFFF}",
        f"{a}.{b}.{number & 0xFFFF}",
        str(address).replace(".", "。"),
        str(address).translate({ord("0") + digit: ord("０") + digit for digit in range(10)}),
        f"[::ffff:{address}]",
        f"[0:0:0:0:0:FFFF:{number >> 16:x}:{number & 0xFFFF:x}]",
        f"[::{address}]",
        f"[::ffff:0:{address}]",
        f"[64:ff9b::{address}]",
        f"[{IPv6Address((0x2002 << 112) | (number << 80) | 1)}]",
    ]


@seeded
@given(within(FORBIDDEN))
def test_a_forbidden_address_is_refused_in_every_spelling(address):
    for spelling in spellings(address):
        host = urlsplit(normalise(f"http://{spelling}/")).hostname
        with pytest.raises(PolicyError):
            Guard(allow_fake_ip=True).check(host, [literal(host)])


@seeded
@given(within(FORBIDDEN_V6))
def test_forbidden_ipv6(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1111", "64:ff9b::808:808"])
def test_public_addresses_pass(address):
    assert is_public(ip_address(address))


def test_one_forbidden_answer_refuses_the_name():
    with pytest.raises(PolicyError, match="MARKFETCH_ALLOW_HOSTS"):
        Guard().check("mixed.test", [IPv4Address("8.8.8.8"), IPv4Address("10.0.0.1")])


@pytest.mark.parametrize(
    ("entry", "host", "allowed"),
    [
        ("wiki.corp", "wiki.corp", True),
        ("Wiki.Corp.", "wiki.corp", True),
        ("wiki.corp", "a.wiki.corp", False),
        ("*.corp", "a.wiki.corp", True),
        (".corp", "wiki.corp", True),
        ("*.corp", "notcorp", False),
        ("bücher.corp", "xn--bcher-kva.corp", True),
        ("10.1.0.0/16", "wiki.corp", True),
        ("10.2.0.0/16", "wiki.corp", False),
        ("*.3", "10.1.2.3", False),
    ],
)
def test_exceptions(entry, host, allowed):
    assert Guard([entry]).allows(host, IPv4Address("10.1.2.3")) is allowed


@pytest.mark.parametrize("entry", ["http://wiki", "wiki:8080", "*", "10.0.0.0/33", "010.0.0.1"])
def test_an_exception_that_could_never_match_is_an_error(entry):
    with pytest.raises(ValueError, match="no scheme or port"):
        AllowList([entry])


def test_fake_ip_answers_name_their_setting():
    answer = IPv4Address("198.18.0.7")
    with pytest.raises(PolicyError, match=r"Clash.*ALLOW_FAKE_IP"):
        Guard().check("example.com", [answer])
    assert Guard(allow_fake_ip=True).allows("example.com", answer)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("example.com", "https://example.com/"),
        ("  example.com/a b \n", "https://example.com/a%20b"),
        ("<HTTP://Example.COM:80/A>", "http://example.com/A"),
        ("`https://example.com/a`", "https://example.com/a"),
        ("https:// example.com /a", "https://example.com/a"),
        ("https//example.com", "https://example.com/"),
        ("https:/example.com", "https://example.com/"),
        ("//example.com?q=a@b", "https://example.com/?q=a@b"),
        ("httpbin.org", "https://httpbin.org/"),
        ("localhost:8000/x", "https://localhost:8000/x"),
        ("[::1]:8000", "https://[::1]:8000/"),
        ("https://Bücher.example/ä", "https://xn--bcher-kva.example/ä"),
        ("https://a.example\\@b.example/", "https://a.example/@b.example/"),
        ("https://example.com/a/../b/%2E%2e/c/./.d/.", "https://example.com/c/.d/"),
        ("https://example.com/a%2Fb//c?x=/../", "https://example.com/a%2Fb//c?x=/../"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("https://medium.com/@someone", "https://medium.com/@someone"),
    ],
)
def test_urls_as_people_type_them(typed, meant):
    assert normalise(typed) == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *(
            (url, "Only http and https")
            for url in ("file:///a", "ftp://a.test", "javascript:go()", "data:,x", "C:\\a.pdf")
        ),
        *(
            (url, "not a valid URL")
            for url in (
                "",
                "two words",
                "/a",
                "http://",
                "http://a..b",
                "http://a:99999",
                "http://999.1.1.1",
                "http://[x]",
            )
        ),
        ("http://[fe80::1%25eth0]/", "not a valid URL"),
        ("http://a.test/\x00", "not a valid URL"),
        ("http://a.test/\ud800", "not a valid URL"),
        ("https://ann:hunter2@a.test/", "Authorization"),
        ("https://a.test/" + "a" * 9000, "longer than"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_bad_urls_name_their_fault(typed, cause):
    with pytest.raises(InvalidRequestError, match=cause) as caught:
        normalise(typed)
    assert "hunter2" not in str(caught.value)


PIECES = [
    "http://",
    "https:",
    "a.test",
    "0x7f",
    "1",
    "[::1]",
    "%2e",
    "..",
    "ß",
    "。",
    "\u2100",
    ":80",
    *"/\\@:.#?[] \t%'",
]


@settings(seeded, max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text())
def test_the_host_that_is_checked_is_the_host_that_is_dialled(typed):
    try:
        url = normalise(typed)
    except InvalidRequestError:
        return
    assert normalise(url) == url
    assert httpx.URL(url).raw_host.decode() == urlsplit(url).hostname


def test_only_a_missing_scheme_is_a_guess():
    assert [lacks_scheme(url) for url in (" a.test:81 ", "<https://a.test>")] == [True, False]


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("http://a.test/x", "https://a.test/y", True),
        ("https://a.test/", "http://a.test/", False),
        ("https://a.test/", "https://www.a.test/", False),
        ("https://a.test/", "https://a.test:8443/", False),
    ],
)
def test_where_credentials_may_follow(first, second, shared):
    assert may_share_credentials(first, second) is shared
