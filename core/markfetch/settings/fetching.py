"""Sections on how pages are fetched, extracted and kept."""

from typing import Literal

from pydantic import Field, FilePath, SecretStr, field_validator

from markfetch.net.addresses import AllowList
from markfetch.patterns import has_wildcard
from markfetch.settings.base import CommaList, Section, SharedSection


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


class ExtractSettings(SharedSection):
    timeout: float = Field(30, gt=0)
    only_main_content: bool = True
    engine: str | None = None
    user_agent: str | None = None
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
    domain_overrides: dict[str, DomainOverride] = Field(default_factory=dict)

    @field_validator("domain_overrides")
    @classmethod
    def _no_credentials_under_wildcards(cls, overrides: dict[str, DomainOverride]) -> dict[str, DomainOverride]:
        for pattern, override in overrides.items():
            if has_wildcard(pattern) and (override.headers or override.cookies):
                raise ValueError(f"anyone can register a name that matches {pattern}, so name each domain instead")
        return overrides
