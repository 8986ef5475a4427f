"""The sockets that the service listens on."""

import socket
import sys

from markfetch.errors import UnavailableError

DESCRIPTORS = 10_240


def listen(address: str, port: int, reuse_port: bool = False) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    both = address == "::" and socket.has_dualstack_ipv6()
    try:
        bound = socket.create_server(
            (address, port), family=family, backlog=2048, reuse_port=reuse_port, dualstack_ipv6=both
        )
    except OSError as error:
        raise UnavailableError(
            f"Cannot listen on {address}, port {port}: {str(error.strerror).partition(' (')[0]}.",
            "Choose another with --host or --port.",
        ) from None
    # asyncio turns Nagle's delay off only on sockets that name TCP.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())


def allow_more_sockets() -> None:
    """macOS starts a process with 256 descriptors, which 100 clients and their downloads would use up."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(DESCRIPTORS, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
