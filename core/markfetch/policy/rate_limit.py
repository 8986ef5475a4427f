"""The per-domain rate limit."""

import asyncio
import math
import time

from markfetch.errors import RateLimitError
from markfetch.settings.fetching import PolicySettings
from markfetch.state import State

# Kept from the caller's budget for the download itself.
RESERVED_SECONDS = 5


async def wait_for_turn(state: State, policy: PolicySettings, site: str, deadline: float | None) -> None:
    if not (rate := policy.rate_limit_per_domain):
        return
    # Twice the rate in twice the time: the same average, with room for a burst.
    minutes = 1 if policy.strict else 2
    while wait := await state.take_turn(site, rate * minutes, 60 * minutes):
        if deadline is not None and time.monotonic() + wait + RESERVED_SECONDS > deadline:
            raise RateLimitError(
                f"markfetch's own limit of {rate} requests a minute to {site} is reached.",
                f"Retry in {math.ceil(wait)} seconds. The operator can raise RATE_LIMIT_PER_DOMAIN.",
                retry_after=wait,
            )
        await asyncio.sleep(wait)
