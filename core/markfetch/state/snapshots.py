"""Earlier versions of pages, for `web_diff`."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Snapshot:
    text: str
    taken_at: float
    """Seconds since the epoch."""
    method: str = ""
    """The extractor that made the text."""


class Snapshots(Protocol):
    """One snapshot for each owner and key, forgotten after `snapshots.max_age_days`.

    A store that cannot be reached raises UnavailableError: None would start a false baseline.
    """

    async def get(self, owner: str, key: str) -> Snapshot | None: ...

    async def put(
        self, owner: str, key: str, snapshot: Snapshot, *, replace: bool = True, optional: bool = False
    ) -> None:
        """Without `replace`, a snapshot that is already there stays. A full store takes no new `optional` one."""

    async def aclose(self) -> None: ...
