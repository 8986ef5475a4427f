"""Two states on one store stand for two workers or replicas."""

import asyncio
import json
import time

import pytest

from markfetch import Attempt, Document, Response, SearchResult, SearchResults, SettingsError, UnavailableError
from markfetch.policy.cooldown import Blocks
from markfetch.state import open_snapshots, open_state, shared
from markfetch.state.memo import Memo
from markfetch.state.snapshots import Snapshot
from markfetch.state.sqlite import create_file

DOCUMENT = Document(
    "# Größe\n\n日本語 \x00",
    title="Größe",
    notes=("a",),
    extra={"price": "1", "count": 1, "rating": 4.5, "stock": True},
    anchors={"top": 0},
    attempts=(Attempt("fetch", "http", "used", 0.1),),
)


@pytest.fixture
async def closing():
    opened = []
    yield lambda resource: opened.append(resource) or resource
    for resource in opened:
        await resource.aclose()


@pytest.fixture(params=["redis", "file"])
def pair(request, make_settings, tmp_path, closing):
    def make(**cache):
        if request.param == "redis":
            settings = make_settings(cache=cache, state={"redis_url": request.getfixturevalue("redis_server").url})
            return [closing(open_state(settings)) for _ in range(2)]
        create_file(tmp_path / "state")
        return [closing(open_state(make_settings(cache=cache), tmp_path / "state")) for _ in range(2)]

    return make


@pytest.fixture
def on_redis(redis_server, make_settings, monkeypatch):
    monkeypatch.setattr("markfetch.state.redis.RETRY_SECONDS", 0)
    return make_settings(state={"redis_url": redis_server.url})


async def test_values_arrive_unchanged(pair):
    one, other = pair()
    values = [
        DOCUMENT,
        Response("http://a.test/", bytes(range(256)), headers={"content-type": "image/png"}, document=DOCUMENT),
        SearchResults((SearchResult("T", "http://a.test/", extra={"views": 7, "id": "7"}),), unresponsive={"a": "b"}),
    ]
    for value in values:
        await one.set("k", value, 60)
        assert repr(got := await other.get("k", type(value))) == repr(value)
        assert got == value
    assert await other.get("absent", Document) is None


async def test_a_value_is_decoded_once_but_never_outlives_a_change(pair):
    one, other = pair()
    await one.set("k", DOCUMENT, 60)
    assert await other.get("k", Document) is await other.get("k", Document)
    await one.set("k", Document("new"), 60)
    assert (await other.get("k", Document)).markdown == "new"
    assert await one.purge() == 1
    assert await other.get("k", Document) is None


async def test_values_expire(pair):
    one, other = pair()
    await one.set("k", DOCUMENT, 0.05)
    await asyncio.sleep(0.1)
    assert [await one.get("k", Document), await other.get("k", Document), await one.purge()] == [None, None, 0]


async def test_the_least_recently_used_makes_room(pair):
    one, other = pair(max_entries=2)
    await one.set("a", DOCUMENT, 60)
    await one.set("b", DOCUMENT, 3600)
    await asyncio.sleep(0.3)
    await other.get("a", Document)
    await one.set("c", DOCUMENT, 60)
    assert [key for key in "abc" if await other.get(key, Document)] == ["a", "c"]


async def test_the_size_limit_holds(pair):
    one, other = pair(max_bytes=25_000)
    for key in "abc":
        await one.set(key, Document("x" * 10_000), 60)
    await one.set("d", Document("x" * 30_000), 60)
    assert [key for key in "abcd" if await other.get(key, Document)] == ["b", "c"]


async def test_cooldowns_and_rate_limits_survive_eviction_and_purge(pair):
    one, other = pair(max_entries=1)
    await one.set("cooldown:a.test", Blocks(2, 5.0), 60)
    await one.take_turn("a.test", 1, 60)
    for key in "ab":
        await one.set(key, DOCUMENT, 60)
    assert await one.purge() == 1
    assert await other.get("cooldown:a.test", Blocks) == Blocks(2, 5.0)
    assert await other.take_turn("a.test", 1, 60) > 0


async def test_one_rate_limit_between_them(pair):
    states = pair()
    waits = await asyncio.gather(*(state.take_turn("a.test", 7, 600) for state in states * 10))
    assert waits.count(0) == 7
    assert all(500 < wait <= 600 for wait in waits if wait)
    assert await states[0].take_turn("b.test", 1, 0.05) == 0
    await asyncio.sleep(0.1)
    assert await states[1].take_turn("b.test", 1, 0.05) == 0


async def test_work_is_done_once_between_them(pair):
    runs = []

    async def produce():
        runs.append(1)
        await asyncio.sleep(0.1)
        return DOCUMENT

    results = await asyncio.gather(*(Memo(state).get("k", Document, produce, 60, lambda _: 1) for state in pair()))
    assert sorted(use for _, use in results) == ["hit", "miss"]
    assert len(runs) == 1


async def test_a_dead_holder_is_not_waited_for_long(pair):
    one, other = pair()
    assert await one.store.lease("k", "dead", 600)
    assert not await other.store.lease("k", "other", 600)
    assert await one.store.lease("k", "dead", 0.3)
    async with asyncio.timeout(30), other.exclusive("k"):
        assert not await one.store.lease("k", "dead", 0.3)


async def test_what_cannot_be_written_or_read_is_a_miss(pair):
    one, other = pair()
    await one.set("half", Document("\ud83d"), 60)
    await one.store.write(shared._versioned("junk"), b"\x80\x04 not JSON, and longer than a stamp", 60)
    assert [await other.get(key, Document) for key in ("half", "junk")] == [None, None]


async def test_redis_holds_versioned_json(redis_server, on_redis, closing, monkeypatch):
    state = closing(open_state(on_redis))
    await state.set("k", DOCUMENT, 60)
    [name] = redis_server.command("KEYS", "markfetch:value:1:*")
    assert json.loads(redis_server.command("GET", name)[shared.STAMP_BYTES :])[0]["title"] == "Größe"
    monkeypatch.setattr(shared, "FORMAT", 2)
    assert await state.get("k", Document) is None


async def test_without_redis_limits_and_cache_are_local(redis_server, on_redis, closing, caplog):
    state = closing(open_state(on_redis))
    assert await state.take_turn("a.test", 2, 600) == 0
    redis_server.stop()
    assert await state.take_turn("a.test", 2, 600) == 0
    assert await state.take_turn("a.test", 2, 600) > 0, "the turn from before the outage still counts"
    async with state.exclusive("k"):
        await state.set("k", DOCUMENT, 60)
    assert await state.get("k", Document) == DOCUMENT
    with pytest.raises(UnavailableError):
        await state.purge()
    assert caplog.text.count("Redis is unavailable") == 1

    redis_server.start()
    await state.set("later", DOCUMENT, 60)
    assert await closing(open_state(on_redis)).get("later", Document) == DOCUMENT


async def test_workers_keep_one_limit_while_redis_is_away(redis_server, on_redis, closing, tmp_path):
    create_file(tmp_path / "state")
    redis_server.stop()
    states = [closing(open_state(on_redis, tmp_path / "state")) for _ in range(2)]
    assert [await state.take_turn("a.test", 3, 600) for state in states * 3].count(0) == 3


async def test_a_full_redis_still_limits_and_keeps_its_snapshots(redis_server, on_redis, closing):
    one, other = (closing(open_state(on_redis)) for _ in range(2))
    snapshots = closing(open_snapshots(on_redis))
    await snapshots.put("", "page", Snapshot("old", time.time()))
    redis_server.command("CONFIG", "SET", "maxmemory", 1)
    await one.set("k", DOCUMENT, 60)
    assert await one.get("k", Document) == DOCUMENT
    assert [await state.take_turn("a.test", 1, 600) > 0 for state in (one, other)] == [False, True]
    with pytest.raises(UnavailableError):
        await snapshots.put("", "page", Snapshot("new", time.time()))
    assert (await snapshots.get("", "page")).text == "old"


async def test_snapshots(redis_server, on_redis, closing):
    one, other = (closing(open_snapshots(on_redis)) for _ in range(2))
    first, second = Snapshot("één \ud83d", time.time(), "native"), Snapshot("two", time.time())
    await one.put("alice", "page", first)
    await one.put("alice", "page", second, replace=False)
    assert [await other.get(owner, "page") for owner in ("alice", "bob")] == [first, None]
    await one.put("alice", "page", second)
    await closing(open_state(on_redis)).purge()
    assert await other.get("alice", "page") == second
    [name] = redis_server.command("KEYS", "markfetch:snapshot:*")
    assert 29 * 86400 < redis_server.command("TTL", name) <= 30 * 86400

    for stored, complaint in (('{"format": 2}', "format 2"), ("[", "damaged")):
        redis_server.command("SET", name, stored)
        with pytest.raises(UnavailableError, match=complaint):
            await other.get("alice", "page")


@pytest.mark.parametrize("url", ["localhost:6379", "redis://:hunter2/x@127.0.0.1:port"])
def test_a_bad_redis_url_is_named_but_not_shown(make_settings, url):
    pytest.importorskip("redis")
    with pytest.raises(SettingsError, match=r"state\.redis_url") as raised:
        open_state(make_settings(state={"redis_url": url}))
    assert "hunter2" not in str(raised.value)
