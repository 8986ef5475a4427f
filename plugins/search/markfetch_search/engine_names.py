"""Engine names as models write them."""

import re
from collections.abc import Sequence

_ALIASES = {"ddg": "duckduckgo", "duck": "duckduckgo", "wiki": "wikipedia", "yt": "youtube", "so": "stackoverflow"}
_STAND_INS = {"google": ("googlecse", "startpage")}  # These serve Google's results.


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.lower())


def resolved(asked: Sequence[str], available: Sequence[str]) -> tuple[list[str], list[str]]:
    """The backend's own names for those that it has, and a note if there are others."""
    known = {_plain(name): name for name in available}
    names, unknown = [], []
    for name in asked:
        bare = re.sub(r"(?:\.com|\.org|search|web)$", "", _plain(name))
        spellings = (_plain(name), bare, _ALIASES.get(bare, ""), *_STAND_INS.get(bare, ()))
        if found := next((known[each] for each in spellings if each in known), None):
            names.append(found)
        else:
            unknown.append(name)
    if not unknown:
        return list(dict.fromkeys(names)), []
    used = "" if names else " The defaults were used."
    note = f"Ignored unknown engines: {', '.join(unknown)}.{used} Known ones include: {', '.join(available[:12])}."
    return list(dict.fromkeys(names)), [note]
