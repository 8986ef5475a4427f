"""The cache, and work shared by identical requests."""

import asyncio
import time

import pytest

from markfetch import Document, FetchError, RateLimitError, UnavailableError, hookimpl
from markfetch.state.memo import Memo
from markfetch.state.memory import KEPT_PREFIX, MemoryState


@pytest.fixture
def web(make_web):
    return make_web(["text"])


async def test_identical_requests_share_one_download(web, site):
    url = site.serve("/a", "page", delay=0.05)
    await asyncio.gather(*(web.fetch(url) for _ in range(10)))
    await web.fetch(url + "#top")
    assert len(site.hits("/a")) == 1


async def test_they_share_it_with_the_cache_off_too(make_web, site):
    web, url = make_web(["text"], cache={"enabled": False}), site.serve("/a", "page")
    await asyncio.gather(web.fetch(url), web.fetch(url))
    await web.fetch(url)
    assert len(site.hits("/a")) == 2


async def test_a_fresh_copy_replaces_the_cached_one(web, site):
    url = site.serve("/a", "old")
    await web.fetch(url)
    site.serve("/a", "new")
    texts = [(await web.fetch(url, fresh=fresh)).markdown for fresh in (False, True, False)]
    assert texts == ["old", "new", "new"]


@pytest.mark.parametrize("fresh", [False, True])
async def test_one_callers_page_is_never_anothers(web, site, fresh):
    url = site.handle("/me", lambda handler: handler.reply(handler.seen.headers.get("authorization", "nobody")))
    documents = await asyncio.gather(*(web.fetch(url, headers={"authorization": who}, fresh=fresh) for who in "ab"))
    assert [each.markdown for each in (*documents, await web.fetch(url))] == ["a", "b", "nobody"]


async def test_a_patient_caller_does_not_inherit_a_short_timeout(make_web):
    class Site:
        @hookimpl
        async def fetch(self, request):
            await asyncio.sleep(0.01)
            return Document(f"{request.timeout:g}")

    web = make_web([Site])
    documents = await asyncio.gather(*(web.fetch("http://127.0.0.1/", timeout=seconds) for seconds in (1, 60)))
    assert [each.markdown for each in documents] == ["1", "60"]


class Work:
    def __init__(self, *outcomes):
        self.memo, self.outcomes = Memo(MemoryState(10, 1000)), list(outcomes)
        self.go, self.cancelled = asyncio.Event(), False

    async def produce(self):
        try:
            await self.go.wait()
        except asyncio.CancelledError:
            self.cancelled = True
            raise
        if isinstance(outcome := self.outcomes.pop(0), Exception):
            raise outcome
        return outcome

    async def join(self, **limits):
        task = asyncio.create_task(self.memo.get("key", str, self.produce, 60, len, **limits))
        await asyncio.sleep(0.001)
        return task


async def test_the_work_outlives_the_caller_who_started_it():
    work = Work("page")
    first, second = await work.join(), await work.join()
    first.cancel()
    await asyncio.sleep(0.001)
    work.go.set()
    assert await second == ("page", "miss")


async def test_the_work_stops_with_its_last_caller_and_a_newcomer_starts_again():
    work = Work("page")
    (await work.join()).cancel()
    newcomer = await work.join()
    work.go.set()
    assert (await newcomer)[0] == "page"
    assert work.cancelled


async def test_a_failure_reaches_those_who_waited_and_nobody_later():
    work = Work(FetchError("down"), "page")

    async def retrying():
        with pytest.raises(FetchError):
            await work.memo.get("key", str, work.produce, 60, len)
        return await work.memo.get("key", str, work.produce, 60, len)

    first, second = asyncio.create_task(retrying()), await work.join()
    work.go.set()
    assert (await first)[0] == "page"
    with pytest.raises(FetchError):
        await second


@pytest.mark.parametrize(("failure", "seconds"), [(RateLimitError("wait"), 20), (FetchError("no time left"), 1)])
async def test_a_later_deadline_gets_its_own_try(failure, seconds):
    work, now = Work(failure, "page"), time.monotonic()
    hurried, patient = await work.join(deadline=now + seconds), await work.join(deadline=now + 50)
    work.go.set()
    assert (await patient)[0] == "page"
    assert hurried.exception() is failure


async def test_closing_fails_the_waiters_in_plain_words():
    work = Work("page")
    waiter = await work.join()
    await work.memo.aclose()
    with pytest.raises(UnavailableError, match="closed"):
        await waiter


async def kept(state, keys):
    return "".join([key for key in keys if await state.get(key, str)])


@pytest.mark.parametrize(("entries", "size"), [(2, 1), (100, 40)])
async def test_the_least_recently_used_goes_when_entries_or_bytes_run_out(entries, size):
    state = MemoryState(entries, 100)
    for key in "ab":
        await state.set(key, key, 60, size)
    await state.get("a", str)
    await state.set("c", "c", 60, size)
    assert await kept(state, "abc") == "ac"


async def test_a_value_too_large_to_keep_evicts_only_its_older_self():
    state = MemoryState(10, 100)
    for key, size in (("a", 1), ("b", 1), ("b", 101)):
        await state.set(key, key, 60, size)
    assert await kept(state, "ab") == "a"


async def test_values_expire():
    state = MemoryState(10, 100)
    await state.set("a", "a", 0.01)
    await asyncio.sleep(0.02)
    assert await state.get("a", str) is None


async def test_cooldowns_survive_pages_and_purges():
    state = MemoryState(1, 100)
    for key in (f"{KEPT_PREFIX}site", "a", "b"):
        await state.set(key, "value", 60)
    assert await state.purge() == 1
    assert await state.get(f"{KEPT_PREFIX}site", str) == "value"
