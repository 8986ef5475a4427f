"""Requests to GitHub for one repository."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from markfetch import Access, FetchError, Response, Section
from markfetch_sites.handling import BaseUrl, json_of

if TYPE_CHECKING:
    from markfetch import Context

MAX_PAGES = 10
_LIMIT_HINT = "A token in MARKFETCH_GITHUB_TOKEN raises it from 60 to 5,000 requests an hour."


class GithubSettings(Section):
    token: SecretStr | None = None
    api_url: BaseUrl = "https://api.github.com"
    raw_url: BaseUrl = "https://raw.githubusercontent.com"


class Api:
    def __init__(self, context: Context[GithubSettings], repository: str) -> None:
        self.context = context
        self.repository = repository
        self.notes: list[str] = []
        token = context.settings.token
        self._signed = {"authorization": f"Bearer {token.get_secret_value().strip()}"} if token else {}

    async def raw(self, path: str) -> Response:
        """A file, by its branch and path. This does not count against the API's limit."""
        url = f"{self.context.settings.raw_url}/{self.repository}/{path}"
        return (await self.context.get(url, headers=self._signed, access=Access.API)).raise_for_status()

    async def get(self, path: str, **parameters: object) -> Response:
        context = self.context
        limited = FetchError("GitHub's API rate limit is used up.", "" if self._signed else _LIMIT_HINT)
        if await context.recall("limited"):
            raise limited
        response = await context.get(
            f"{context.settings.api_url}/repos/{self.repository}{path}",
            params=parameters,
            headers={"accept": "application/vnd.github+json", **self._signed},
            access=Access.API,
        )
        if (wait := _wait(response)) is not None:
            await context.remember("limited", "yes", min(3600, max(1, wait)))
            raise limited
        if response.status == 401:
            raise FetchError("GitHub rejects the token.", "Check MARKFETCH_GITHUB_TOKEN.")
        return response

    async def json(self, path: str, **parameters: object) -> Any:
        return json_of(await self.get(path, **parameters))

    async def all(self, path: str, what: str, expected: int | None = None) -> list[dict[str, Any]]:
        """Every page of a list. Where none is `expected`, no request is spent."""
        items: list[dict[str, Any]] = []
        if expected == 0:
            return items
        for page in range(1, MAX_PAGES + 1):
            response = await self.get(path, per_page=100, page=page)
            items += json_of(response)
            if 'rel="next"' not in response.headers.get("link", ""):
                return items
        self.notes.append(f"Only the first {len(items):,} {what} are shown.")
        return items


def _wait(response: Response) -> float | None:
    """Seconds until the rate limit ends, if that is why the request was refused."""
    headers = response.headers
    if response.status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return int(headers["x-ratelimit-reset"]) - time.time()
    return 60 if response.status == 429 or b"rate limit" in response.body else None
