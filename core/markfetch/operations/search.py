"""`web_search`: results as a table and, if asked, the passages that answer the query."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from markfetch.escaping import one_line
from markfetch.operations.base import Call, Operation, Parameters
from markfetch.reply import Reply
from markfetch.search.answer import SearchAnswer, answer_of
from markfetch.search.backends import backends, find
from markfetch.searching import SearchQuery, TimeRange
from markfetch.settings import CommaList
from markfetch.settings.search import Language

Words = Annotated[str, BeforeValidator(lambda given: one_line(given) if isinstance(given, str) else given)]
Names = Annotated[CommaList, WithJsonSchema({"type": "string"})]


class SearchParameters(Parameters):
    query: Words = Field(min_length=1, max_length=500)
    count: int | None = Field(None, ge=1, description="Results. Default 10.")
    read: int = Field(0, ge=0, le=5, description="Also fetch the top N results and quote the passages that answer.")
    max_chars: int | None = Field(None, ge=500, le=200_000, description="Size of all those passages together.")
    language: Language | None = Field(None, description="Such as de or pt-BR.")
    time_range: TimeRange | None = None
    safesearch: int | None = Field(None, ge=0, le=2, description="0 off, 1 moderate, 2 strict.")
    categories: Names = Field((), description="Comma-separated, such as news.")
    engines: Names = Field((), description="Comma-separated. Best left out.")

    @model_validator(mode="before")
    @classmethod
    def _limit_is_count(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or "limit" not in given:
            return given
        rest = {name: value for name, value in given.items() if name != "limit"}
        return rest | {"count": given.get("count") or given["limit"]}


async def search(call: Call, parameters: SearchParameters) -> SearchAnswer:
    """Raises if no backend could search. A search that matches nothing has no hits."""
    settings = call.host.settings
    language = settings.search.default_lang if parameters.language is None else parameters.language
    query = SearchQuery(
        parameters.query,
        count=min(parameters.count or settings.search.default_limit, settings.search.max_limit),
        language=language or None,
        time_range=parameters.time_range,
        safesearch=parameters.safesearch,
        categories=_lowered(parameters.categories),
        engines=_lowered(parameters.engines),
        timeout=settings.search.timeout,
    )
    found, cache = await find(call.host, query, fresh=call.fresh, deadline=call.deadline)
    answer = answer_of(settings, query.text, found, cache)
    if not parameters.read or not answer.hits:
        return answer
    from markfetch.operations.top_results import with_passages

    budget = min(parameters.max_chars or settings.search.read_chars, settings.extract.max_content_chars)
    return await with_passages(call, answer, parameters.read, budget)


def _lowered(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (one_line(name).lower()[:50] for name in names[:30]))))


async def _run(call: Call, parameters: SearchParameters) -> Reply:
    return (await search(call, parameters)).reply()


SEARCH = Operation(
    "web_search",
    "Search the web. Returns a table of results, each with a link to cite. "
    "To answer a question in one call, pass read=3 rather than fetching results one by one.",
    SearchParameters,
    _run,
    available=lambda host: bool(backends(host)),
)
