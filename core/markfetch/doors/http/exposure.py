"""Whether the service would be open to strangers."""

import logging
from ipaddress import ip_address

from markfetch.errors import SettingsError
from markfetch.settings import Settings

log = logging.getLogger("markfetch.http")


def check_exposure(settings: Settings) -> None:
    auth, server = settings.auth, settings.server
    if auth.enabled and not auth.keys:
        raise SettingsError("auth.enabled is true, but there are no keys.", "Set MARKFETCH_API_KEYS.")
    exposed = not is_loopback(server.host)
    if exposed and auth.enabled is None and not auth.keys:
        raise SettingsError(
            f"On {server.host} with no keys, anyone who can reach the port could fetch through this machine.",
            "Set MARKFETCH_API_KEYS or, on a network that you trust, MARKFETCH_AUTH_ENABLED=false.",
        )
    if auth.required:
        return
    if auth.keys:
        log.warning("auth.enabled is false, so the API keys are not checked.")
    if exposed:
        log.warning("Auth is off: anyone who can reach %s can use this service.", server.host)
    if server.cors or "*" in server.allowed_hosts:
        log.warning("Auth is off and the origin checks are open: any web page that you visit can use this service.")


def is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def is_loopback(name: str) -> bool:
    return name == "localhost" or (is_address(name) and ip_address(name).is_loopback)
