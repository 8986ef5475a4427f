"""Backing off from a site that keeps blocking us. The record is in the shared state, so it uses the wall clock."""

import math
import time
from dataclasses import dataclass

from markfetch.errors import RateLimitError
from markfetch.state import State

BLOCKS_BEFORE_COOLDOWN = 2
FIRST_SECONDS = 5 * 60
EXTENDED_SECONDS = 30 * 60
# How long a block counts against a site, after any cooldown that it caused.
MEMORY_SECONDS = 3600


@dataclass(frozen=True)
class Blocks:
    in_a_row: int = 0
    cooling_until: float = 0


async def check_cooldown(state: State, site: str) -> None:
    if (wait := (await _blocks(state, site)).cooling_until - time.time()) > 0:
        raise RateLimitError(
            f"{site} has blocked markfetch repeatedly, so strict compliance mode is leaving it alone for now.",
            f"Use another source, or retry in {math.ceil(wait)} seconds.",
            retry_after=wait,
        )


async def count_block(state: State, site: str) -> None:
    blocks, now = await _blocks(state, site), time.time()
    if blocks.cooling_until > now:
        return  # A request that was already under way says nothing new.
    count = blocks.in_a_row + 1
    pause = 0 if count < BLOCKS_BEFORE_COOLDOWN else FIRST_SECONDS if not blocks.cooling_until else EXTENDED_SECONDS
    await state.set(_key(site), Blocks(count, now + pause if pause else 0), pause + MEMORY_SECONDS)


async def count_success(state: State, site: str) -> None:
    blocks = await _blocks(state, site)
    if blocks.in_a_row and blocks.cooling_until <= time.time():
        await state.set(_key(site), Blocks(), 1)


async def _blocks(state: State, site: str) -> Blocks:
    return await state.get(_key(site), Blocks) or Blocks()


def _key(site: str) -> str:
    return f"cooldown:{site}"
