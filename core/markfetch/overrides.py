"""Fills a request in: the caller's values, then domain overrides, then the settings."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from markfetch.exchange import Request
from markfetch.net.urls import normalise
from markfetch.patterns import matches, specificity
from markfetch.settings import Settings
from markfetch.settings.fetching import DomainOverride


def overrides_for(settings: Settings, url: str) -> list[tuple[str, DomainOverride]]:
    """The overrides that match, the most particular last."""
    found = [each for each in settings.extract.domain_overrides.items() if matches(each[0], url)]
    return sorted(found, key=lambda each: specificity(each[0]))


def complete(settings: Settings, request: Request) -> Request:
    """`request.url` must be normalised, or empty for bytes that came from nowhere."""
    extract = settings.extract
    values: dict[str, Any] = {
        "extract_main": extract.only_main_content,
        "engine": extract.engine,
        "respect_robots": extract.respect_robots,
        "prefer_markdown": extract.prefer_markdown,
        "force_render": extract.force_render,
        "wait_for": extract.wait_for,
    }
    url = request.url
    for pattern, override in overrides_for(settings, request.url):
        values |= override.model_dump(exclude_none=True, exclude={"headers", "cookies", "full_text", "url_rewrite"})
        if override.full_text is not None:
            values["extract_main"] = not override.full_text
        if override.url_rewrite:
            url = _rewritten(request.url, pattern, override.url_rewrite)
    values |= {key: given for key in values if (given := getattr(request, key)) is not None}
    # These choose among the page's elements, so they need the HTML.
    if request.selector or request.engine or not values["extract_main"]:
        values["prefer_markdown"] = False
    same_origin = urlsplit(url)[:2] == urlsplit(request.url)[:2]
    return replace(request, url=url, headers=request.headers if same_origin else {}, **values)


def _rewritten(url: str, pattern: str, target: str) -> str:
    """The pattern's host and path prefix are replaced by the target's."""
    parts = urlsplit(url)
    host, _, prefix = target.partition("/")
    rest = parts.path[1 + len(pattern.partition("/")[2]) :] if prefix else parts.path
    path = f"{prefix.rstrip('/')}/{rest.lstrip('/')}" if prefix else rest
    return normalise(parts._replace(netloc=host, path=path).geturl())


def configured_credentials(settings: Settings, url: str) -> dict[str, str]:
    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    for _, override in overrides_for(settings, url):
        headers |= {name.lower(): value.get_secret_value() for name, value in override.headers.items()}
        cookies |= {name: value.get_secret_value() for name, value in override.cookies.items()}
    if cookies:
        headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
    return headers
