"""Sections for the reading tools."""

from pydantic import Field

from markfetch.settings.base import Section


class BatchSettings(Section):
    concurrency: int = Field(5, ge=1)
    per_domain: int = Field(3, ge=1)


class SnapshotsSettings(Section):
    enabled: bool = True
    dir: str = "~/.markfetch/snapshots"
    max_age_days: float = Field(30, gt=0)
    max_bytes: int = Field(250_000_000, ge=1)


class CrawlSettings(Section):
    timeout: float = Field(40, gt=0)
    max_urls: int = Field(20_000, ge=1)
