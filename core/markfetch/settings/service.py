"""Sections for the servers."""

import os
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, SecretStr, field_validator

from markfetch.settings.base import CommaList, Section

_HOST_NAME = re.compile(r"\*|(\*?\.)?[\w-]+(\.[\w-]+)*", re.ASCII)


def _one_a_core(value: object) -> object:
    if value != "auto":
        return value
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _split_keys(value: object) -> object:
    return re.findall(r"[^\s,]+", str(value)) if isinstance(value, str | int) else value


class ServerSettings(Section):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(3030, ge=0, le=65535)
    workers: Annotated[int, BeforeValidator(_one_a_core)] = Field(1, ge=1, le=256)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    cors: bool = False
    allowed_hosts: CommaList = ()
    allowed_origins: CommaList = ()
    max_request_bytes: int = Field(1_000_000, ge=1000)
    max_in_flight: int = Field(256, ge=1)
    shutdown_timeout: int = Field(60, ge=1)

    @field_validator("allowed_hosts")
    @classmethod
    def _host_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        # Any port is accepted, so one that was written is dropped.
        names = tuple(re.sub(r":(\d+|\*)$", "", name).lower() for name in names)
        if not all(map(_HOST_NAME.fullmatch, names)):
            raise ValueError("write each as a name with no scheme or path, such as fetch.example.com or *.example.com")
        return names

    @field_validator("allowed_origins")
    @classmethod
    def _origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        origins = tuple(origin.lower().rstrip("/") for origin in origins)
        if not all(re.fullmatch(r"[a-z][a-z\d+.-]*://[^/*\s]+", origin) for origin in origins):
            raise ValueError("write each as scheme://host[:port]; for any origin, set server.cors")
        return origins


class AuthSettings(Section):
    enabled: bool | None = None
    keys: Annotated[tuple[SecretStr, ...], BeforeValidator(_split_keys)] = ()

    @field_validator("keys")
    @classmethod
    def _sendable(cls, keys: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        if not all(re.fullmatch(r"[!-~]+", key.get_secret_value()) for key in keys):
            raise ValueError("a key is printable ASCII with no spaces, and is not empty")
        return keys

    @property
    def required(self) -> bool:
        return bool(self.keys) if self.enabled is None else self.enabled


# The strictest rule among model providers.
_ToolName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_-]{0,63}$")]


class ToolsSettings(Section):
    search_name: _ToolName = "web_search"
    extract_name: _ToolName = "web_fetch_batch"
    youtube_name: _ToolName = "youtube_search"
    disabled: CommaList = ()
    include_favicon: bool = False


class PromptsSettings(Section):
    prompts_path: str | None = None
    citation_guidelines: str = "Cite each source that you use as a Markdown link, next to the claim that it supports."
    search_tool_description: str | None = None
    extract_tool_description: str | None = None
    youtube_tool_description: str | None = None
    search_params: dict[str, str] = Field(default_factory=dict)
    extract_params: dict[str, str] = Field(default_factory=dict)
    youtube_params: dict[str, str] = Field(default_factory=dict)
    descriptions: dict[str, str] = Field(default_factory=dict)
    params: dict[str, dict[str, str]] = Field(default_factory=dict)


class StateSettings(Section):
    redis_url: SecretStr | None = None
    redis_prefix: str = Field("markfetch", pattern=r"^[\w.:-]+$")

    @field_validator("redis_url")
    @classmethod
    def _redis_scheme(cls, url: SecretStr | None) -> SecretStr | None:
        if url and urlsplit(url.get_secret_value()).scheme not in ("redis", "rediss", "unix"):
            raise ValueError("it must begin with redis://, rediss:// or unix://")
        return url
