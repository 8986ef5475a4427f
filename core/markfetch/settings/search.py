"""The `search` section. Backends add their own keys to it."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from markfetch.settings.base import SharedSection

CitationStyle = Literal[
    "site_name",
    "site_name_brackets",
    "site_name_bold",
    "site_name_italic",
    "academic",
    "bracket_domain",
    "bracket_title",
]

_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2})|-\d{3})?(?:\.utf-?8)?")
_SCRIPT_COUNTRIES = {"hans": "cn", "hant": "tw"}


def _language(typed: str) -> str:
    if (text := typed.strip().lower()) in ("", "all", "auto"):
        return ""
    if not (found := _LANGUAGE.fullmatch(text)):
        raise ValueError("give a code such as de or pt-BR")
    country = found[3] or _SCRIPT_COUNTRIES.get(found[2])
    return f"{found[1]}-{country.upper()}" if country else found[1]


Language = Annotated[str, AfterValidator(_language)]
"""`EN`, `en_us` and `zh-Hant` become `en`, `en-US` and `zh-TW`. Empty means any language."""


class SearchSettings(SharedSection):
    backend: str = "auto"
    timeout: float = Field(15, gt=0, le=55)
    default_lang: Language = ""
    default_limit: int = Field(10, ge=1)
    max_limit: int = Field(50, ge=1)
    max_snippet_chars: int = Field(350, ge=0)
    max_total_snippet_chars: int = Field(3000, ge=0)
    citation_style: CitationStyle = "site_name"
    include_favicon: bool | None = None
    read_chars: int = Field(8000, ge=500)
    read_timeout: float = Field(12, gt=0)
