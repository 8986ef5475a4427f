"""Snapshots in Redis, which replicas share."""

import json
import time
from dataclasses import asdict
from hashlib import sha256

from markfetch.errors import UnavailableError
from markfetch.settings.reading import SnapshotsSettings
from markfetch.state.redis import RedisStore, milliseconds
from markfetch.state.snapshots import Snapshot

FORMAT = 1


class RedisSnapshots:
    """Nothing stands in for Redis here: a local copy would be a baseline that other replicas do not have."""

    def __init__(self, store: RedisStore, settings: SnapshotsSettings) -> None:
        self._store = store
        self._max_age = settings.max_age_days * 86400

    async def get(self, owner: str, key: str) -> Snapshot | None:
        with self._store.reaching() as client:
            stored = await client.get(name := self._name(owner, key))
        if stored is None:
            return None
        try:
            fields = json.loads(stored)
            if (found := fields["format"]) != FORMAT:
                raise UnavailableError(
                    f"The snapshot is in format {found}, and this markfetch reads format {FORMAT}.",
                    "Upgrade this replica.",
                )
            return Snapshot(fields["text"], fields["taken_at"], fields["method"])
        except (ValueError, KeyError, TypeError):
            raise UnavailableError("The snapshot is damaged.", f"The operator can delete {name} from Redis.") from None

    async def put(
        self, owner: str, key: str, snapshot: Snapshot, *, replace: bool = True, optional: bool = False
    ) -> None:
        """Redis has a size limit of its own, `maxmemory`, so `optional` changes nothing."""
        if (life := snapshot.taken_at + self._max_age - time.time()) <= 0:
            return
        value = json.dumps({"format": FORMAT, **asdict(snapshot)}, ensure_ascii=False).encode(errors="surrogatepass")
        with self._store.reaching() as client:
            await client.set(self._name(owner, key), value, px=milliseconds(life), nx=not replace)

    async def aclose(self) -> None:
        await self._store.aclose()

    def _name(self, owner: str, key: str) -> str:
        return self._store.name("snapshot", sha256(ascii((owner, key)).encode()).hexdigest())
