"""Sections on how pages are fetched, extracted and kept."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath, SecretStr, field_validator

from markfetch.errors import InvalidRequestError
from markfetch.net.addresses import AllowList
from markfetch.net.headers import checked_headers
from markfetch.net.patterns import check_pattern, has_wildcard
from markfetch.net.urls import normalise
from markfetch.settings.base import CommaList, Section, SharedSection
from markfetch.settings.search import CitationStyle


class PluginsSettings(Section):
    order: CommaList = ()
    disabled: CommaList = ()


class NetworkSettings(Section):
    timeout: float = Field(15, gt=0)
    allow_hosts: CommaList = ()
    allow_fake_ip: bool = False
    proxy: SecretStr | None = None
    proxy_resolves: bool = False
    ca_file: FilePath | None = None

    @field_validator("allow_hosts")
    @classmethod
    def _parse(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        AllowList(entries)
        return entries

    @field_validator("ca_file", mode="before")
    @classmethod
    def _from_home(cls, path: object) -> object:
        return Path(path).expanduser() if isinstance(path, str | Path) else path


class PolicySettings(Section):
    compliance_mode: Literal["permissive", "balanced", "strict"] = "permissive"
    honest_ua: bool = False
    rate_limit_per_domain: int = Field(10, ge=0)

    @property
    def strict(self) -> bool:
        return self.compliance_mode == "strict"


class CachedKind(Section):
    enabled: bool = True
    ttl: float = Field(300, ge=0)


class CacheSettings(Section):
    enabled: bool = True
    max_entries: int = Field(500, ge=1)
    max_bytes: int = Field(48_000_000, ge=1)
    extract: CachedKind = Field(default_factory=CachedKind)
    search: CachedKind = Field(default_factory=CachedKind)

    def ttl(self, kind: CachedKind) -> float:
        """Zero when that kind is not cached."""
        return kind.ttl if self.enabled and kind.enabled else 0


class DomainOverride(Section):
    force_render: bool | None = None
    full_text: bool | None = None
    engine: str | None = None
    wait_for: str | None = None
    url_rewrite: str | None = None
    scroll: bool | None = None
    timeout: float | None = Field(None, ge=1, le=120)
    network_idle_timeout: float | None = Field(None, ge=0, le=60)
    challenge_timeout: float | None = Field(None, ge=0, le=120)
    respect_robots: bool | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    cookies: dict[str, SecretStr] = Field(default_factory=dict)

    @field_validator("url_rewrite")
    @classmethod
    def _is_a_place(cls, target: str | None) -> str | None:
        with suppress(InvalidRequestError):
            if not target or not re.search(r"[?#]", normalise(target)):
                return target
        raise ValueError("write it as host or host/path, with no query")

    @field_validator("headers")
    @classmethod
    def _are_headers(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        try:
            checked = checked_headers({name: value.get_secret_value() for name, value in headers.items()})
        except InvalidRequestError as error:
            raise ValueError(error.message.rstrip(".")) from None
        return {name: SecretStr(value) for name, value in checked.items()}

    @field_validator("cookies")
    @classmethod
    def _are_cookies(cls, cookies: dict[str, SecretStr]) -> dict[str, SecretStr]:
        stripped = {name.strip(): value.get_secret_value().strip() for name, value in cookies.items()}
        for name, value in stripped.items():
            if not re.fullmatch(r"[!-:<>-~]+", name) or not re.fullmatch(r"[ -:<-~]*", value):
                raise ValueError("give each cookie as its own `name: value`, in printable ASCII with no semicolon")
        return {name: SecretStr(value) for name, value in stripped.items()}


class ExtractSettings(SharedSection):
    timeout: float = Field(30, gt=0)
    only_main_content: bool = True
    engine: str | None = None
    user_agent: str | None = None
    browser_user_agent: str | None = None
    respect_robots: bool = True
    force_render: bool = False
    wait_for: str | None = None
    min_content_chars: int = Field(200, ge=0)
    prefer_markdown: bool = True
    allow_private_ips: bool = False
    max_document_bytes: int = Field(150_000_000, ge=1)
    max_response_bytes: int = Field(50_000_000, ge=1)
    max_content_chars: int = Field(200_000, ge=500)
    require_max_chars: bool = False
    raw_content_markdown: bool = True
    citation_style: CitationStyle = "site_name"
    include_favicon: bool | None = None
    domain_overrides: dict[str, DomainOverride] = Field(default_factory=dict)

    @field_validator("domain_overrides")
    @classmethod
    def _check_patterns(cls, overrides: dict[str, DomainOverride]) -> dict[str, DomainOverride]:
        for pattern, override in overrides.items():
            check_pattern(pattern)
            if has_wildcard(pattern) and (override.headers or override.cookies):
                raise ValueError(f"anyone can register a name that matches {pattern}, so name each domain instead")
        return overrides
