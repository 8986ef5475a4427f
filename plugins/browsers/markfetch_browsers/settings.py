"""The `browser` section, which the four engines share."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator

from markfetch import Context, Plugin, Section

if TYPE_CHECKING:
    from markfetch_browsers.engines import Engine

_SHORT_NAMES = {
    "PLAYWRIGHT_DISABLED": "disabled",
    "PLAYWRIGHT_TIMEOUT_MS": "timeout",
    "FORAGE_BROWSER_ENGINE": "engine",
    "FORAGE_BROWSER_CDP_URL": "cdp_url",
    "FORAGE_BROWSER_HEADLESS": "headless",
}
# A render keeps its own time. This only has to outlast a long queue.
_HOOK_TIMEOUT = 900


class BrowserSettings(Section):
    engine: Literal["auto", "playwright", "patchright", "scrapling", "cdp", "obscura"] = "auto"
    disabled: bool = False
    executable_path: FilePath | None = None
    cdp_url: SecretStr = SecretStr("")
    cdp_isolated: bool = False
    headless: bool = True
    sandbox: bool = True
    stealth: bool = True
    min_idle: int = Field(0, ge=0)
    max_instances: int = Field(5, ge=1)
    idle_timeout: float = Field(60, ge=0)
    launch_timeout: float = Field(30, gt=0)
    timeout: float = Field(30, gt=0, le=600)
    network_idle_timeout: float = Field(5, ge=0)
    challenge_timeout: float = Field(15, ge=0)
    scroll_steps: int = Field(0, ge=0)
    solve_cloudflare: bool = False
    fallback_solver: bool = True

    @field_validator("executable_path", mode="before")
    @classmethod
    def _as_typed(cls, path: object) -> object:
        """A command on the PATH will do, and so will `~`."""
        return shutil.which(path) or Path(path).expanduser() if isinstance(path, str) else path

    @field_validator("cdp_url")
    @classmethod
    def _is_an_address(cls, url: SecretStr) -> SecretStr:
        if url and not url.get_secret_value().startswith(("http://", "https://", "ws://", "wss://")):
            raise ValueError("must start with http://, https://, ws:// or wss://")
        return url

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.chosen == "cdp" and not self.cdp_url:
            raise ValueError(f"the {self.engine} engine needs browser.cdp_url")
        if self.min_idle > self.max_instances:
            raise ValueError("min_idle cannot be more than max_instances")
        return self

    @property
    def chosen(self) -> str:
        """The name of the plugin that `engine` asks for, or `auto`."""
        return "cdp" if self.engine == "obscura" else self.engine


def declare(
    name: str, engine: Callable[[], type["Engine"]], *, priority: int, requires: tuple[str, ...], extra: str
) -> Plugin:
    def lacks(settings: BrowserSettings) -> str | None:
        if settings.disabled:
            return "unset PLAYWRIGHT_DISABLED (browser.disabled)"
        if settings.chosen not in ("auto", name):
            return f"browser.engine is {settings.engine}"
        return "set browser.cdp_url" if name == "cdp" and not settings.cdp_url else None

    async def check(context: Context[BrowserSettings]) -> str | None:
        from markfetch_browsers.renderer import check_with

        return await check_with(engine(), context)

    return Plugin(
        priority=priority,
        requires=requires,
        install=f"markfetch[{extra}]",
        settings=BrowserSettings,
        section="browser",
        short_names=_SHORT_NAMES,
        lacks=lacks,
        check=check,
        timeout=_HOOK_TIMEOUT,
    )
