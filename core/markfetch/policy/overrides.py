"""Fills a request in: the caller's values, then domain overrides, then the settings."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from markfetch.exchange import Request
from markfetch.net.headers import merge_headers
from markfetch.net.patterns import matches, path_after, specificity
from markfetch.net.urls import normalise, origin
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
    # In a file written for Forage, this is the time for a download and a render too.
    if "timeout" in extract.model_fields_set and "timeout" not in settings.network.model_fields_set:
        values["timeout"] = extract.timeout
    url = request.url
    for pattern, override in overrides_for(settings, request.url):
        values |= override.model_dump(exclude_none=True, exclude={"headers", "cookies", "full_text", "url_rewrite"})
        if override.full_text is not None:
            values["extract_main"] = not override.full_text
        if override.url_rewrite:
            url = _rewritten(request.url, pattern, override.url_rewrite)
    # A caller who asks to wait or scroll wants a browser. In the settings, these only say what a browser does.
    values["force_render"] |= bool(request.wait_for or request.scroll)
    values |= {key: given for key in values if (given := getattr(request, key)) is not None}
    # These choose among the page's elements, so they need the HTML.
    if request.selector or request.engine or not values["extract_main"]:
        values["prefer_markdown"] = False
    return replace(request, url=url, headers=request.headers if origin(url) == origin(request.url) else {}, **values)


def respects_robots(settings: Settings, url: str, request: Request) -> bool:
    """For one hop. An exception that the settings make for a domain does not follow a redirect out of it."""

    def configured(place: str) -> bool:
        choices = [override.respect_robots for _, override in overrides_for(settings, place)]
        return next((each for each in reversed(choices) if each is not None), settings.extract.respect_robots)

    if settings.policy.strict:
        return True
    if request.respect_robots is None or request.respect_robots == configured(request.url):
        return configured(url)
    return request.respect_robots


def configured_credentials(settings: Settings, url: str) -> dict[str, str]:
    layers = []
    for _, override in overrides_for(settings, url):
        layers.append({name: value.get_secret_value() for name, value in override.headers.items()})
        cookies = (f"{name}={value.get_secret_value()}" for name, value in override.cookies.items())
        layers.append({"cookie": "; ".join(cookies)})
    return merge_headers(*layers)


def _rewritten(url: str, pattern: str, target: str) -> str:
    """The target's host replaces the URL's; its path, if it has one, replaces the pattern's path prefix."""
    parts = urlsplit(url)
    place = urlsplit(target if "://" in target else f"{parts.scheme}://{target}")
    path = parts.path
    already_there = parts.netloc == place.netloc and path_after(target, path) is not None and "/" not in pattern
    if place.path and not already_there:
        rest = path_after(pattern, path)
        path = f"{place.path.rstrip('/')}/{rest}" if rest else place.path
    return normalise(parts._replace(scheme=place.scheme, netloc=place.netloc, path=path).geturl())
