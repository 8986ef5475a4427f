"""`youtube_search`: videos by their words, their channel, or both."""

from typing import Literal, Self

from pydantic import Field, model_validator

from markfetch.operations.base import Call, Operation, Parameters
from markfetch.operations.search import Words
from markfetch.reply import Reply
from markfetch.search.answer import SearchAnswer, answer_of
from markfetch.search.backends import backends, find
from markfetch.searching import SearchQuery

KIND = "youtube"
MAX_LIMIT = 50


class YoutubeParameters(Parameters):
    query: Words = Field("", max_length=500, description="Leave out to list a channel's latest videos.")
    channel: Words = Field("", max_length=200, description="@handle, channel id or URL.")
    sort_by: Literal["relevance", "date", "popular", "rating"] | None = None
    limit: int | None = Field(None, ge=1, description="Videos. Default 20, at most 50.")

    @model_validator(mode="after")
    def _something_to_find(self) -> Self:
        if not self.query and not self.channel:
            raise ValueError("give a query, a channel or both")
        return self


async def youtube_search(call: Call, parameters: YoutubeParameters) -> SearchAnswer:
    """Each hit's `extra` has `channel`, `published`, `duration`, `views`, `video_id` and `channel_id`."""
    # The default and the highest limit are the plugin's settings, so the limit travels as an option.
    options = {name: str(value) for name, value in parameters.model_dump(exclude={"query"}).items() if value}
    query = SearchQuery(parameters.query, KIND, MAX_LIMIT, options=options, timeout=call.host.settings.search.timeout)
    found, cache = await find(call.host, query, fresh=call.fresh, deadline=call.deadline)
    return answer_of(call.host.settings, parameters.query or parameters.channel, found, cache, KIND)


async def _run(call: Call, parameters: YoutubeParameters) -> Reply:
    return (await youtube_search(call, parameters)).reply()


YOUTUBE_SEARCH = Operation(
    "youtube_search",
    "Search YouTube videos, or list a channel's. Fetch a video's URL for its transcript.",
    YoutubeParameters,
    _run,
    available=lambda host: bool(backends(host, KIND)),
)
