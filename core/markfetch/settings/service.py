"""Sections for the servers."""

from typing import Literal

from pydantic import Field, SecretStr

from markfetch.settings.base import Section


class ServerSettings(Section):
    host: str = "127.0.0.1"
    port: int = Field(3030, ge=0, le=65535)
    log_level: Literal["debug", "info", "warning", "error"] = "info"


class AuthSettings(Section):
    pass


class ToolsSettings(Section):
    include_favicon: bool = False


class PromptsSettings(Section):
    pass


class StateSettings(Section):
    redis_url: SecretStr | None = None
