"""A browser that we start ourselves."""

from __future__ import annotations

import logging
import os
import sys
from typing import TYPE_CHECKING, Any

from markfetch import UnavailableError
from markfetch_browsers.engines import Engine
from markfetch_browsers.engines.executables import find_browser

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserType

log = logging.getLogger(__name__)

_GUARD_FLAGS = (
    # Each render has a guard proxy of its own. Whatever else the browser asks for goes to a name that cannot resolve.
    "--proxy-server=socks5://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP would go round the proxy. Full Chromium obeys the first of these two, and the headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
)
# Chromium reads one such list, so ours replaces the driver's and has to cover the same ground.
_DISABLED_FEATURES = (
    # Each context is a window, whose address bar is a web page that costs more to load than most.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
    # Services that would tell the browser's maker about the page, or call home.
    "AutofillServerCommunication,Translate,OptimizationHints,LensOverlay,AimEnabled,PreconnectToSearch,MediaRouter",
    "NetworkTimeServiceQuerying,msForceBrowserSignIn",
    # These change the address that is loaded, or upset the driver.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect,PaintHolding",
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,TcpPortRandomizationWin",
)
_LAUNCH_HINTS = {
    "Timeout": "Try again, or raise browser.launch_timeout.",
    "X server": "There is no display: set browser.headless to true.",
    "shared libraries": "It lacks system libraries: install Chromium with the system's package manager.",
    "No usable sandbox": "Its sandbox cannot run here. Allow user namespaces or, if a container isolates it, set "
    "browser.sandbox to false.",
}
_LAUNCH_HINTS["sandboxing failed"] = _LAUNCH_HINTS["No usable sandbox"]


class Playwright(Engine):
    async def open(self, chromium: BrowserType) -> Browser:
        executable = self.settings.executable_path or find_browser(chromium.executable_path)
        if executable is None:
            raise UnavailableError(
                "No browser is installed.",
                f'Install Chrome, Chromium or Edge, or run `"{sys.executable}" -m {self.library} install chromium`.',
            )
        try:
            browser = await chromium.launch(executable_path=executable, **self.launch_options())
        except self.error as error:
            log.debug("The browser did not start", exc_info=error)
            hints = (hint for sign, hint in _LAUNCH_HINTS.items() if sign in str(error))
            general = "Check that it runs, or name another in browser.executable_path."
            raise UnavailableError(f"The browser {executable} did not start.", next(hints, general)) from None
        await self.adopt_desktop_name(browser)
        return browser

    def launch_options(self) -> dict[str, Any]:
        # Chromium refuses to start as root with its sandbox on.
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        disabled = f"--disable-features={','.join(_DISABLED_FEATURES)}"
        return {
            "args": [*(self.stealth_flags() if self.stealth else ()), disabled, *_GUARD_FLAGS],
            # The popup blocker stays on: a window that a page opens is of no use to us.
            "ignore_default_args": ["--disable-popup-blocking", *(["--enable-automation"] if self.stealth else [])],
            "chromium_sandbox": self.settings.sandbox and not root,
            "headless": self.settings.headless,
            "timeout": 1000 * self.settings.launch_timeout,
        }

    def stealth_flags(self) -> list[str]:
        return ["--disable-blink-features=AutomationControlled"]


class Patchright(Playwright):
    library = "patchright"
