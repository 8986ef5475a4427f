"""Which addresses may be reached. Nothing here touches the network."""

import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

from markfetch.errors import PolicyError

Address = IPv4Address | IPv6Address

FAKE_IP_RANGE = IPv4Network("198.18.0.0/15")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Not public, though some versions of `ipaddress` say so. The last IPv4 entry is a cloud's internal service address.
_ALSO_RESERVED = [
    ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "3fff::/20")
]
_NUMERIC = re.compile(r"(?:0x[0-9a-f]*|\d+)(?:\.(?:0x[0-9a-f]*|\d+)){0,3}", re.ASCII)
_NAME = re.compile(r"(?:\*?\.)?[\w-]+(?:\.[\w-]+)*\.?")


def literal(host: str) -> Address | None:
    """The address that a host spells out, in any form that resolvers accept: `2130706433`, `0x7f.1`, `::1`."""
    host = host.strip("[]").rstrip(".").lower()
    try:
        if ":" in host:
            return IPv6Address(host)
        return IPv4Address(socket.inet_aton(host)) if _NUMERIC.fullmatch(host) else None
    except (OSError, ValueError):
        return None


def unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address


def is_public(address: Address) -> bool:
    address = unwrapped(address)
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _ALSO_RESERVED)


def is_local(address: Address) -> bool:
    """On the operator's own network. A fake-IP proxy's answers are not: they stand for public hosts."""
    return not is_public(address) and unwrapped(address) not in FAKE_IP_RANGE


class AllowList:
    """The operator's exceptions: names (`wiki.corp`, `*.corp`), addresses and CIDR ranges."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._networks: list[IPv4Network | IPv6Network] = []
        self._names: list[str] = []
        for entry in entries:
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                if not _NAME.fullmatch(entry) or _NUMERIC.fullmatch(entry):
                    raise ValueError(
                        f"{entry!r} must be a name, address or CIDR range, with no scheme or port"
                    ) from None
                name = entry.lower().removeprefix("*").rstrip(".")
                self._names.append(".".join(label.encode("idna").decode() for label in name.split(".")))

    def has_name(self, host: str) -> bool:
        host = host.lower().rstrip(".")
        return any(host.endswith(name) if name.startswith(".") else host == name for name in self._names)

    def has_address(self, address: Address) -> bool:
        return any(address in network or unwrapped(address) in network for network in self._networks)


class Guard:
    def __init__(
        self, allowed: Iterable[str] = (), *, allow_private: bool = False, allow_fake_ip: bool = False
    ) -> None:
        self._allowed = AllowList(allowed)
        self._allow_private = allow_private
        self._allow_fake_ip = allow_fake_ip

    def allows(self, host: str, address: Address) -> bool:
        if self._allow_private or is_public(address) or self._allowed.has_address(address):
            return True
        is_fake_ip = self._allow_fake_ip and unwrapped(address) in FAKE_IP_RANGE
        return literal(host) is None and (is_fake_ip or self._allowed.has_name(host))

    def check(self, host: str, addresses: Iterable[Address]) -> None:
        """One forbidden address refuses the host: a mixed answer is how rebinding starts."""
        for address in addresses:
            if self.allows(host, address):
                continue
            if literal(host) is None and unwrapped(address) in FAKE_IP_RANGE:
                raise PolicyError(
                    f"DNS answered for {host} from {FAKE_IP_RANGE}, as fake-IP proxies do (Clash, Surge, sing-box).",
                    "If you run one, set MARKFETCH_NETWORK__ALLOW_FAKE_IP=true.",
                )
            raise PolicyError(
                f"{host} is a private or reserved address, which markfetch does not fetch.",
                "The operator can allow it in MARKFETCH_ALLOW_HOSTS.",
            )
