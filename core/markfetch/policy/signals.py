"""Content-Signal, in robots.txt or a response header. `ai-input` is the key that covers markfetch."""

import re
from functools import lru_cache

from markfetch.policy.robots import TOKEN

_AI_INPUT = re.compile(r"(?<![\w-])ai-input\s*=\s*(yes|no)\b", re.IGNORECASE)


def header_refuses(signal: str) -> bool:
    return any(answer.lower() == "no" for answer in _AI_INPUT.findall(signal))


def robots_refuses(robots_text: str, path: str) -> bool:
    """The signal for the longest path that applies decides; `no` wins a tie."""
    applying = [(len(prefix), refuses) for prefix, refuses in _signals(robots_text) if path.startswith(prefix)]
    return max(applying, default=(0, False))[1]


@lru_cache(maxsize=16)
def _signals(robots_text: str) -> list[tuple[str, bool]]:
    """The path prefixes that have a signal for us. A group that names us outranks the one for everybody."""
    by_agent: dict[str, list[tuple[str, bool]]] = {TOKEN: [], "*": []}
    agents, naming = {"*"}, False
    for line in robots_text.splitlines():
        key, colon, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if not colon:
            continue
        if key.lower() == "user-agent":
            agents = agents if naming else set()
            agents.add(value.lower().partition("/")[0])
        elif key.lower() == "content-signal" and _AI_INPUT.search(value):
            prefix = value.split()[0].rstrip("*") if value.startswith("/") else ""
            for agent in agents & by_agent.keys():
                by_agent[agent].append((prefix, header_refuses(value)))
        naming = key.lower() == "user-agent"
    return by_agent[TOKEN] or by_agent["*"]
