"""What a plugin declares about itself."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markfetch.context import Context
    from markfetch.settings import Section


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """The optional `PLUGIN` attribute of a plugin module, class or object."""

    name: str | None = None
    """For a plugin passed in a list. An installed plugin is named by its entry point."""
    priority: int = 50
    """Lower runs first, after the plugins named in `plugins.order`."""
    hosts: tuple[str, ...] = ()
    """Domain patterns. If given, `fetch` is offered only URLs that match one."""
    requires: tuple[str, ...] = ()
    """Top-level modules that must be installed. They are looked for, not imported."""
    install: str = ""
    """The pip requirement that supplies them, such as `markfetch[youtube]`."""
    preload: tuple[str, ...] = ()
    """Modules that a server imports while it waits for its first call, so that the call need not."""
    settings: type[Section] | None = None
    section: str | None = None
    """The section that holds the settings' keys; by default the plugin's name. Plugins may share one."""
    short_names: Mapping[str, str] = field(default_factory=dict)
    """Environment variables, and the key of `settings` that each sets. One ending in `_MS` is turned into seconds."""
    lacks: Callable[[Any], str | None] | None = None
    """Given the plugin's settings, says what is missing (a key, an address) if the plugin cannot work yet."""
    check: Callable[[Context[Any]], Awaitable[str | None]] | None = None
    """For `markfetch doctor`: tries what the plugin depends on, and says what it found or raises with the fix.

    It contacts only addresses from the operator's settings. None means that there was nothing to try.
    """
    search_kind: str = "web"
    timeout: float = 60
    """Seconds that one call of an async hook may take, apart from `context.next()` and waits for the rate limit."""
