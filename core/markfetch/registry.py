"""Finds plugins, checks them against the hooks, and puts them in order."""

import inspect
import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from difflib import get_close_matches
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import Any, Literal

import pluggy
from stevedore.extension import ExtensionManager

from markfetch import hooks
from markfetch.errors import SettingsError
from markfetch.installing import install_command
from markfetch.plugin import Plugin
from markfetch.settings import Section, Settings
from markfetch.settings.sources import SHORT_NAMES, spellings

GROUP = "markfetch.plugins"
HOOKS = ("fetch", "detect_block", "extract", "render", "search", "postprocess")

log = logging.getLogger(__name__)


@dataclass
class Registered:
    """A plugin as the host knows it, working or not."""

    name: str
    entry_point: EntryPoint | None = None
    declared: Plugin = field(default_factory=Plugin)
    status: Literal["ready", "disabled", "missing", "unconfigured", "broken"] = "ready"
    fault: str = ""
    settings: Section | None = None
    hooks: dict[str, pluggy.HookImpl] = field(default_factory=dict)

    @property
    def problem(self) -> str:
        """Why it cannot work; for one that lacks a library, the command that installs it."""
        return install_command(self.fault) if self.status == "missing" else self.fault

    @property
    def package(self) -> str:
        source = self.entry_point and self.entry_point.dist
        return f"{source.name} {source.version}" if source else ""

    @property
    def section(self) -> str:
        return self.declared.section or self.name

    @property
    def keys(self) -> set[str]:
        model = self.declared.settings
        return {f"{self.section}.{key}" for key in model.model_fields} if model else set()

    def call(self, hook: str, offered: dict[str, Any]) -> Any:
        implementation = self.hooks[hook]
        optional = {name: offered[name] for name in implementation.kwargnames if name in offered}
        return implementation.function(*map(offered.__getitem__, implementation.argnames), **optional)


class Registry:
    def __init__(self, settings: Settings, plugins: Sequence[object] | None = None) -> None:
        """`plugins` holds installed plugins' names and plugin objects. None means all that are installed."""
        # Another package's plugin replaces the bundled one of the same name.
        self._installed: dict[str, EntryPoint] = {}
        for point in entry_points(group=GROUP):
            if point.name not in self._installed or (point.dist and point.dist.name != "markfetch"):
                self._installed[point.name] = point
        chosen = list(self._installed) if plugins is None else plugins
        names = list(dict.fromkeys(plugin for plugin in chosen if isinstance(plugin, str)))
        records = [_register(_name_of(plugin), plugin) for plugin in chosen if not isinstance(plugin, str)]
        known = {*self._installed, *(record.name for record in records)}
        order, disabled = settings.plugins.order, settings.plugins.disabled
        for where, listed in (("plugins", names), ("plugins.order", order), ("plugins.disabled", disabled)):
            if unknown := [name for name in listed if name not in known]:
                raise SettingsError(f"Bad settings: {where} names no plugin: {unknown[0]}.", "Run `markfetch plugins`.")
        records += self._load([name for name in names if name not in disabled])
        records += [Registered(name, self._installed[name]) for name in names if name in disabled]
        for record in records:
            if record.name in disabled:
                record.status = "disabled"
            elif record.status == "ready":
                _configure(record, settings)
            if record.status == "broken":
                log.warning("The plugin %s is broken: %s", record.name, record.problem)
        rank = {name: index for index, name in enumerate(order)}
        self.plugins = sorted(records, key=lambda r: (rank.get(r.name, len(rank)), r.declared.priority, r.name))
        self._ready = {
            hook: [record for record in self.plugins if record.status == "ready" and hook in record.hooks]
            for hook in HOOKS
        }
        self._check_keys(settings)
        self._warn_of_misspelt_variables(settings)

    def implementing(self, hook: str) -> Sequence[Registered]:
        """The working plugins for a hook, in order."""
        return self._ready[hook]

    @property
    def variables(self) -> set[str]:
        """Every short name that the host or a loaded plugin reads from the environment."""
        shorts = [*SHORT_NAMES, "FORAGE_CONFIG", *(name for each in self.plugins for name in each.declared.short_names)]
        return {name for short in shorts for name in spellings(short)}

    def _load(self, names: Sequence[str]) -> list[Registered]:
        # On stdio, a plugin that prints as it is imported would corrupt the protocol.
        with redirect_stdout(sys.stderr):
            return [_load(self._installed[name]) for name in names]

    def _check_keys(self, settings: Settings) -> None:
        given, known = settings.plugin_keys(), _keys_of(self.plugins)
        if not given - known:
            return
        # Only now are unused plugins imported: the keys may be theirs.
        active = {record.name for record in self.plugins if record.status != "disabled"}
        unused = self._load([name for name in self._installed if name not in active])
        known |= _keys_of(unused)
        if not (unknown := sorted(given - known)):
            return
        if broken := [record.name for record in (*self.plugins, *unused) if record.status == "broken"]:
            # What a broken plugin declares is unknown, and it may add keys to any section. It must not stop the server.
            log.warning(
                "Ignoring %s: unknown, or meant for a broken plugin (%s)", ", ".join(unknown), ", ".join(broken)
            )
            return
        own = {f"{name}.{key}" for name, value in settings if isinstance(value, Section) for key, _ in value}
        near = get_close_matches(unknown[0], (known | own) - set(unknown), n=1)
        hint = f"Did you mean {near[0]}?" if near else "See docs/configuration.md."
        raise SettingsError(f"Bad settings: unknown key {', '.join(unknown)}.", hint)

    def _warn_of_misspelt_variables(self, settings: Settings) -> None:
        """Only near misses: Kubernetes, for one, sets MARKFETCH_ variables of its own."""
        known = self.variables
        for name in settings.environ:
            unknown = name.startswith("MARKFETCH_") and "__" not in name and name not in known
            if unknown and (near := get_close_matches(name, known, n=1, cutoff=0.9)):
                log.warning("The variable %s is not a setting. Did you mean %s?", name, near[0])


class _Loader(ExtensionManager[object]):
    """Loads one known entry point. stevedore's own search keeps a cache on disk, which can miss a reinstall."""

    def __init__(self, point: EntryPoint) -> None:
        self._point = point
        self.failure: BaseException | None = None
        super().__init__(
            GROUP, on_load_failure_callback=lambda _manager, _point, error: setattr(self, "failure", error)
        )

    def list_entry_points(self) -> list[EntryPoint]:
        return [self._point]


def _load(point: EntryPoint) -> Registered:
    try:
        loader = _Loader(point)
        failure = loader.failure
    except (AssertionError, SystemExit) as error:  # These bypass the callback.
        failure = error
    record = _broken(point.name, failure) if failure else _register(point.name, loader[point.name].plugin)
    record.entry_point = point
    return record


def _keys_of(records: Iterable[Registered]) -> set[str]:
    return {key for record in records for key in record.keys}


def _name_of(plugin: object) -> str:
    declared = getattr(plugin, "PLUGIN", None)
    fallback: str = getattr(plugin, "__name__", type(plugin).__name__)
    return getattr(declared, "name", None) or fallback.rpartition(".")[2].lower()


def _broken(name: str, error: BaseException) -> Registered:
    return Registered(name, status="broken", fault=" ".join(f"{type(error).__name__}: {error}".split()))


def _register(name: str, plugin: object) -> Registered:
    # A manager for each plugin, so that a rejected one leaves nothing behind.
    manager = pluggy.PluginManager("markfetch")
    manager.add_hookspecs(hooks)
    try:
        plugin = plugin() if inspect.isclass(plugin) else plugin
        declared = getattr(plugin, "PLUGIN", Plugin())
        if not isinstance(declared, Plugin):
            raise TypeError("PLUGIN must be a markfetch.Plugin")
        manager.register(plugin, name)
        manager.check_pending()
        found = {hook: each for hook in HOOKS for each in getattr(manager.hook, hook).get_hookimpls()}
        if not found:
            raise TypeError("it has no function marked with @markfetch.hookimpl")
        for hook, implementation in found.items():
            _check_convention(hook, implementation)
    except (Exception, SystemExit) as error:
        return _broken(name, error)
    return Registered(name, declared=declared, hooks=found)


def _check_convention(hook: str, implementation: pluggy.HookImpl) -> None:
    function: Callable[..., object] = implementation.function
    if implementation.wrapper or implementation.hookwrapper:
        raise TypeError(f"{hook} cannot be a wrapper; use `await context.next()`")
    if inspect.getfullargspec(function).kwonlyargs:
        raise TypeError(f"{hook} cannot have keyword-only parameters")
    must_be_async = inspect.iscoroutinefunction(getattr(hooks, hook))
    if inspect.iscoroutinefunction(function) != must_be_async:
        raise TypeError(f"{hook} must be {'an `async def`' if must_be_async else 'a plain `def`'}")


def _configure(record: Registered, settings: Settings) -> None:
    declared = record.declared
    try:
        if declared.settings:
            record.settings = settings.for_plugin(declared.settings, record.section, declared.short_names)
        if absent := [module for module in declared.requires if find_spec(module.partition(".")[0]) is None]:
            record.status, record.fault = "missing", declared.install or absent[0]
        elif declared.lacks and (lack := declared.lacks(record.settings)):
            record.status, record.fault = "unconfigured", lack
    except SettingsError:
        raise
    except Exception as error:
        record.status, record.fault = "broken", _broken(record.name, error).fault
