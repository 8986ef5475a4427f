import ssl
from ipaddress import ip_address

import pytest
import trustme

from markfetch import FetchError
from markfetch.net import dialer


@pytest.fixture
def names(monkeypatch):
    """Stands in for DNS: a name's list of loopback addresses, or a function that gives it."""
    table = {}

    async def look_up(host):
        if host not in table:
            raise FetchError(f"The name {host} could not be resolved.")
        addresses = [ip_address(each) for each in (table[host]() if callable(table[host]) else table[host])]
        assert all(address.is_loopback for address in addresses)
        return addresses

    monkeypatch.setattr(dialer, "look_up", look_up)
    return table


class Authority:
    def __init__(self, folder):
        self._ca = trustme.CA()
        self.file = folder / "ca.pem"
        self._ca.cert_pem.write_to_path(self.file)

    def serving(self, *hosts):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._ca.issue_cert(*hosts or ["127.0.0.1"]).configure_cert(context)
        return context


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def make_web(make_web, authority):
    """With the text plugin alone, and trusting the test's authority."""

    def make(using=("text",), network=None, **sections):
        return make_web(list(using), network={"ca_file": authority.file, **(network or {})}, **sections)

    return make
