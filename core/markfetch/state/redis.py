"""Redis as the store that replicas share."""

import logging
import math
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from redis import RedisError, ResponseError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError

from markfetch.errors import SettingsError, UnavailableError
from markfetch.settings import Settings

TIMEOUT_SECONDS = 2
RETRY_SECONDS = 5

log = logging.getLogger(__name__)

# Scripts are atomic, and read Redis's clock so that the replicas' clocks need not agree.
_NOW = "local time = redis.call('TIME'); local now = time[1] * 1000 + time[2] / 1000"

_READ = f"""{_NOW}
redis.pcall('ZADD', KEYS[2], 'XX', now, KEYS[1])  -- A full Redis refuses this, but can still be read.
return redis.call('GETRANGE', KEYS[1], 0, ARGV[1])
"""

# The cache keeps to its own limits. Leaving that to Redis's eviction would put snapshots at risk.
_WRITE = f"""{_NOW}
local key, uses, sizes, total = unpack(KEYS)
local value, ttl, max_entries, max_bytes = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local function drop(name)
  redis.call('DECRBY', total, redis.call('HGET', sizes, name) or 0)
  redis.call('HDEL', sizes, name); redis.call('ZREM', uses, name); redis.call('UNLINK', name)
end
drop(key)
if #value > max_bytes then return end
while redis.call('ZCARD', uses) >= max_entries or redis.call('GET', total) + #value > max_bytes do
  local oldest = redis.call('ZRANGE', uses, 0, 0)[1]
  if not oldest then redis.call('SET', total, 0); break end
  drop(oldest)
end
redis.call('SET', key, value, 'PX', ttl)
redis.call('ZADD', uses, now, key); redis.call('HSET', sizes, key, #value); redis.call('INCRBY', total, #value)
"""

_PURGE = """
local count = 0
for _, name in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do count = count + redis.call('UNLINK', name) end
redis.call('UNLINK', KEYS[1], KEYS[2], KEYS[3])
return count
"""

_TAKE_TURN = f"""{_NOW}
local limit, window = tonumber(ARGV[1]), tonumber(ARGV[2])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
if redis.call('ZSCORE', KEYS[1], ARGV[3]) then return 0 end
local first = redis.call('ZRANGE', KEYS[1], -limit, -limit, 'WITHSCORES')
if first[1] then return math.ceil(first[2] + window - now) end
redis.call('ZADD', KEYS[1], now, ARGV[3]); redis.call('PEXPIRE', KEYS[1], window)
return 0
"""

_LEASE = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
"""


def milliseconds(seconds: float) -> int:
    return math.ceil(min(seconds, 1e9) * 1000)


class RedisStore:
    def __init__(self, settings: Settings) -> None:
        url = settings.state.redis_url.get_secret_value() if settings.state.redis_url else ""
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=32,
                timeout=2 * TIMEOUT_SECONDS,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                # Once, for a kept connection that a restart has closed.
                retry=Retry(NoBackoff(), 1, (RedisConnectionError,)),
            )
        except ValueError:
            raise SettingsError(
                "Bad settings: state.redis_url is not a Redis URL.", "Percent-encode special characters in a password."
            ) from None
        self.client = Redis.from_pool(pool)
        self._prefix = settings.state.redis_prefix
        self._cache = settings.cache
        self._index = [self.name("cache", part) for part in ("uses", "sizes", "bytes")]
        self._scripts = {
            text: self.client.register_script(text) for text in (_READ, _WRITE, _PURGE, _TAKE_TURN, _LEASE)
        }
        self._retry_at = 0.0
        self._warn_at = 0.0

    def name(self, *parts: str) -> str:
        return ":".join((self._prefix, *parts))

    @contextmanager
    def reaching(self) -> Iterator[Redis]:
        """After a failure, calls fail at once for a few seconds, so that an outage does not slow every request."""
        if (down := bool(self._retry_at)) and time.monotonic() < self._retry_at:
            raise self._unavailable()
        if down:
            self._retry_at = time.monotonic() + RETRY_SECONDS  # This call alone finds out.
        try:
            yield self.client
        except (RedisError, OSError) as error:
            # A Redis that is full or read-only refuses writes but still answers reads.
            self._retry_at = 0 if isinstance(error, ResponseError) else time.monotonic() + RETRY_SECONDS
            if time.monotonic() >= self._warn_at:
                self._warn_at = time.monotonic() + 60
                log.warning("Redis is unavailable, so the cache and rate limits are local for now: %s", error)
            raise self._unavailable() from None
        if down:
            self._retry_at = self._warn_at = 0
            log.info("Redis is back.")

    async def read(self, key: str, first: int = 0) -> bytes:
        return bytes(await self._run(_READ, [self.name("value", key), self._index[0]], first - 1))

    async def write(self, key: str, value: bytes, ttl: float, *, kept: bool = False) -> None:
        name, life = self.name("value", key), max(1, milliseconds(ttl))
        if kept:
            with self.reaching() as client:
                await client.set(name, value, px=life)
        else:
            await self._run(_WRITE, [name, *self._index], value, life, self._cache.max_entries, self._cache.max_bytes)

    async def purge(self) -> int:
        return int(await self._run(_PURGE, self._index))

    async def take_turn(self, bucket: str, limit: int, window: float) -> float:
        turn = secrets.token_hex(8)  # Named, so that a retry does not count it twice.
        return int(await self._run(_TAKE_TURN, [self.name("turns", bucket)], limit, milliseconds(window), turn)) / 1000

    async def lease(self, key: str, holder: str, seconds: float) -> bool:
        return bool(await self._run(_LEASE, [self.name("lease", key)], holder, milliseconds(seconds)))

    async def aclose(self) -> None:
        await self.client.aclose()

    async def _run(self, script: str, keys: Sequence[str], *arguments: bytes | str | int) -> Any:
        with self.reaching():
            return await self._scripts[script](keys, arguments)

    @staticmethod
    def _unavailable() -> UnavailableError:
        return UnavailableError("Redis is unavailable.", "Try again later, or tell the operator.")
