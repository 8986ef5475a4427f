"""The operations as the operator has set them up: which are on, under what names, and in what words."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from markfetch.doors.warming import WarmUp
from markfetch.errors import FetchError, InvalidRequestError, MarkfetchError, SettingsError, internal_error
from markfetch.host import Host
from markfetch.operations.base import Call, Operation
from markfetch.operations.catalogue import OPERATIONS
from markfetch.operations.options import ReadOptions
from markfetch.operations.schema import input_schema
from markfetch.reply import Reply
from markfetch.search.backends import backends

T = TypeVar("T")

# Clients commonly give up at 60 seconds. Operations aim for this, and are stopped a little later.
ANSWER_WITHIN = 52
GRACE_SECONDS = 4

SEARCH, EXTRACT, YOUTUBE = "web_search", "web_fetch_batch", "youtube_search"
# The tools that have keys of their own in the settings, and the word that those keys begin with.
_KEY_WORDS = {SEARCH: "search", EXTRACT: "extract", YOUTUBE: "youtube"}
# A parameter's name in a tool, and in the REST API. A text given for one applies to both.
REST_NAMES = {"count": "limit", "extract_main": "only_main_content"}
_REST_ONLY = {EXTRACT: {"formats", "stream", *ReadOptions.model_fields}}
_UNLISTED = "the backend's own"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tool:
    """An operation under its configured name. Its texts still hold their placeholders."""

    operation: Operation[Any]
    name: str
    description: str
    parameter_texts: Mapping[str, str]
    also_required: tuple[str, ...]

    @cached_property
    def schema(self) -> dict[str, Any]:
        return input_schema(self.operation.parameters)

    def text_for(self, parameter: str) -> str | None:
        spellings = next((pair for pair in REST_NAMES.items() if parameter in pair), ())
        return next(filter(None, map(self.parameter_texts.get, (parameter, *spellings))), None)


class Toolbox:
    def __init__(self, host: Host, observe: Callable[[str, str, float], None] | None = None) -> None:
        """`observe` is told each call's tool, outcome and seconds."""
        self.host = host
        self.warm_up = WarmUp(host)
        self._observe = observe
        chosen = host.settings.tools
        self._names = {operation.name: operation.name for operation in OPERATIONS} | {
            name: getattr(chosen, f"{word}_name") for name, word in _KEY_WORDS.items()
        }
        if len(set(self._names.values())) < len(self._names):
            raise SettingsError("Bad settings: the `tools` section gives two tools the same name.")
        self._disabled = self._operations_named("tools.disabled", chosen.disabled).keys()
        self._every = {operation.name: self._configure(operation) for operation in OPERATIONS}
        self.tools = {
            tool.name: tool
            for name, tool in self._every.items()
            if name not in self._disabled and tool.operation.available(host)
        }

    def for_operation(self, name: str) -> Tool | None:
        """None if the operator has turned it off. It may still lack what it needs, such as a key."""
        return None if name in self._disabled else self._every.get(name)

    def definitions(self) -> list[dict[str, Any]]:
        """Each tool's name, description and input schema, with placeholders filled in as of now."""
        fill = self.filler()
        return [
            {"name": name, "description": fill(tool.description), "parameters": self.worded(tool, tool.schema, fill)}
            for name, tool in self.tools.items()
        ]

    @staticmethod
    def worded(tool: Tool, schema: Mapping[str, Any], fill: Callable[[str], str]) -> dict[str, Any]:
        """An object schema with the tool's configured texts and requirements."""
        properties = {
            name: {**field, "description": fill(text)}
            if (text := tool.text_for(name) or field.get("description"))
            else field
            for name, field in schema["properties"].items()
        }
        required = list(dict.fromkeys([*schema.get("required", ()), *tool.also_required]))
        return {**schema, "properties": properties, **({"required": required} if required else {})}

    def filler(self) -> Callable[[str], str]:
        """Fills placeholders in, and leaves any other braces alone."""
        now = self.now()
        values: dict[str, Callable[[], object]] = {
            "now_date": lambda: now.strftime("%Y-%m-%d %H:%M %Z"),
            "year": lambda: now.year,
            "default_engines": lambda: ", ".join(self.engines("default")) or _UNLISTED,
            "available_engines": lambda: ", ".join(self.engines("available")) or _UNLISTED,
            "default_limit": lambda: self.host.settings.search.default_limit,
        }

        def fill(text: str) -> str:
            text = text.replace("{citation_guidelines}", self.host.settings.prompts.citation_guidelines.strip())
            return re.sub(r"\{(\w+)\}", lambda at: str(values[at[1]]()) if at[1] in values else at[0], text).strip()

        return fill

    def engines(self, which: Literal["default", "available"]) -> list[str]:
        """Those that the settings of the search backend in use name. Asking the backend would delay tools/list."""
        settings = next((backend.settings for backend in backends(self.host)), None)
        lists = (getattr(settings, key, ()) for key in (f"{which}_engines", "default_engines", "engines"))
        return list(next(filter(None, lists), ()))

    def now(self) -> datetime:
        """In TZ, which Windows would otherwise ignore."""
        try:
            return datetime.now(ZoneInfo(self.host.settings.environ["TZ"]))
        except (KeyError, ValueError, OSError, ZoneInfoNotFoundError):
            return datetime.now().astimezone()

    def new_call(self, seconds: float = ANSWER_WITHIN, **offered: Any) -> Call:
        return Call(self.host, time.monotonic() + seconds, **offered)

    async def reply(self, name: str, arguments: Mapping[str, Any], call: Call) -> Reply:
        """A failure is a reply too."""
        try:
            tool = self._tool(name)
            return await self.run(tool, call, lambda: tool.operation.run(call, _parse(tool, arguments)))
        except MarkfetchError as error:
            return Reply.of_error(error, url if isinstance(url := arguments.get("url"), str) else None)

    async def run(self, tool: Tool, call: Call, work: Callable[[], Awaitable[T]]) -> T:
        """Stops `work` soon after the deadline, and records how it ended. Any failure is a MarkfetchError."""
        self.warm_up.close()  # From now on it would only compete with calls.
        started, outcome = time.monotonic(), "cancelled"
        allowed = (call.seconds_left or 0) + GRACE_SECONDS
        try:
            async with asyncio.timeout(allowed):
                result = await work()
            outcome = "error" if isinstance(result, Reply) and result.is_error else "ok"
            return result
        except MarkfetchError as error:
            outcome = type(error).__name__
            raise
        except TimeoutError:
            outcome = "timeout"
            raise FetchError(f"No result within {allowed:.0f} seconds.", "Try again later.") from None
        except Exception as error:
            outcome = "crash"
            log.exception("%s failed", tool.name)
            raise internal_error(error) from None
        finally:
            seconds = time.monotonic() - started
            log.debug("%s: %s in %.0f ms", tool.name, outcome, 1000 * seconds)
            if self._observe:
                self._observe(tool.name, outcome, seconds)

    def _tool(self, name: str) -> Tool:
        # One that is on but unlisted for want of a key answers for itself, with what it lacks.
        for operation, configured in self._names.items():
            if configured == name and (tool := self.for_operation(operation)):
                return tool
        raise InvalidRequestError(f"There is no tool {name[:80]!r}.", f"Use one of: {', '.join(self.tools)}.")

    def _operations_named(self, key: str, names: Iterable[str]) -> dict[str, str]:
        """Each operation, and how it was written: settings may use a tool's own name or the configured one."""
        known = {name: name for name in self._names} | {new: name for name, new in self._names.items()}
        if unknown := [name for name in names if name not in known]:
            raise SettingsError(
                f"Bad settings: {key} names no tool: {unknown[0]}.", f"Use one of: {', '.join(self._names.values())}."
            )
        return {known[name]: name for name in names}

    def _configure(self, operation: Operation[Any]) -> Tool:
        settings, name = self.host.settings, operation.name
        prompts, word = settings.prompts, _KEY_WORDS.get(name)
        described_as = self._operations_named("prompts.descriptions", prompts.descriptions).get(name, "")
        worded_as = self._operations_named("prompts.params", prompts.params).get(name, "")
        description = prompts.descriptions.get(described_as) or (word and getattr(prompts, f"{word}_tool_description"))
        texts = (getattr(prompts, f"{word}_params") if word else {}) | prompts.params.get(worded_as, {})
        own = operation.parameters.model_fields
        if unknown := texts.keys() - {*own, *map(REST_NAMES.get, own), *_REST_ONLY.get(name, ())}:
            raise SettingsError(
                f"Bad settings: `prompts` has a text for {min(unknown)}, which is no parameter of {name}.",
                f"Its parameters are: {', '.join(own)}.",
            )
        # Built-in descriptions point to each other by name.
        built_in = re.sub(r"\w+_\w+", lambda at: self._names.get(at[0], at[0]), operation.description)
        required = ("max_chars",) if name == EXTRACT and settings.extract.require_max_chars else ()
        return Tool(operation, self._names[name], description or built_in, texts, required)


def _parse(tool: Tool, arguments: Mapping[str, Any]) -> Any:
    parameters = tool.operation.parameters.parse(arguments)
    if missing := [name for name in tool.also_required if name not in parameters.model_fields_set]:
        raise InvalidRequestError(f"Bad arguments: this server requires {missing[0]}.", "Call again with it.")
    return parameters
