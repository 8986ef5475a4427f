"""The manual keeps up with the settings."""

import re
from pathlib import Path

from pydantic import BaseModel

from markfetch import Settings
from markfetch.registry import Registry
from markfetch.settings.sources import SHORT_NAMES, spellings

ROOT = Path(__file__).resolve().parents[2]
MANUAL = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))


def keys(section, prefix=""):
    for name, value in section:
        yield from keys(value, f"{prefix}{name}.") if isinstance(value, BaseModel) else [prefix + name]


def test_every_setting_and_short_name_is_documented():
    settings = Settings(environ={})
    plugins = [each for each in Registry(settings).plugins if each.package.startswith("markfetch ")]
    named = set(re.findall(r"\w+(?:\.\w+)*", MANUAL))
    every_key = {*keys(settings), *(key for plugin in plugins for key in plugin.keys)}
    shorts = {*SHORT_NAMES, *(name for plugin in plugins for name in plugin.declared.short_names)}
    assert sorted(every_key - named) == []
    assert sorted(short for short in shorts if named.isdisjoint(spellings(short))) == []
