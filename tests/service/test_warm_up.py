"""What a server imports while it waits for its first call."""

import asyncio
import sys
from contextlib import aclosing
from importlib.util import find_spec

import pytest

from markfetch import Plugin, Settings, hookimpl
from markfetch.doors import warming
from markfetch.doors.toolbox import Toolbox
from markfetch.host import Host


class Heavy:
    PLUGIN = Plugin(preload=("no_such_module", "heavy_library"))

    @hookimpl
    def extract(self, response):
        pytest.fail("The warm-up ran a hook.")


@pytest.fixture
async def toolbox(tmp_path, monkeypatch):
    (tmp_path / "heavy_library.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(warming, "DELAY", 0)
    async with aclosing(Host(Settings(environ={}), [Heavy])) as host:
        yield Toolbox(host)
    sys.modules.pop("heavy_library", None)


@pytest.mark.parametrize("start", [warming.WarmUp.start, warming.WarmUp.start_extractors])
async def test_declared_modules_are_imported_past_a_broken_one(toolbox, start):
    await start(toolbox.warm_up)
    assert "heavy_library" in sys.modules


async def test_a_call_ends_it(toolbox):
    task = toolbox.warm_up.start()
    await toolbox.reply("web_fetch", {}, toolbox.new_call())
    await asyncio.wait([task])
    assert "heavy_library" not in sys.modules


def test_bundled_plugins_name_modules_that_exist():
    names = [name for plugin in Host(Settings(environ={})).plugins.plugins for name in plugin.declared.preload]
    assert names
    assert [name for name in names if find_spec(name) is None] == []
