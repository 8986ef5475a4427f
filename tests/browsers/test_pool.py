"""The browser's life: launch, identity, idleness, crashes and ends."""

import asyncio
import os
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from chromium import SHELL, eventually, require_browser, scripted
from markfetch import BlockedError, FetchError, SettingsError, __version__
from markfetch_browsers.engines import executables, local
from markfetch_browsers.settings import BrowserSettings

psutil = pytest.importorskip("psutil")

REPORT = scripted("document.querySelector('p').append(` webdriver is ${navigator.webdriver}`)")


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.Error):
            living += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
    return living


@pytest.fixture
def started():
    """Lists the living processes that this test has started."""

    def tree(roots):
        found = []
        for root in roots:
            with suppress(psutil.Error):
                found += [root, *root.children(recursive=True)]
        return found

    before = set(psutil.Process().children())
    return lambda: alive(tree(set(psutil.Process().children()) - before))


async def test_it_starts_on_need_recovers_from_a_crash_and_closes_when_idle(own_browser, site, started):
    web = own_browser(browser={"idle_timeout": 2})
    await web.fetch(site.serve("/short", "<p>Closed on Sundays.</p>"))
    assert not started()

    def kill_the_browser_once(handler):
        if len(site.hits("/app")) == 1:
            (driver,) = (process for process in started() if process.ppid() == os.getpid())
            driver.children()[0].kill()
        handler.reply(REPORT)

    document = await web.fetch(site.handle("/app", kill_the_browser_once), force_render=True)
    assert "webdriver is false" in document.markdown
    assert len(site.hits("/app")) == 2

    running = []

    def kill_the_tabs(_handler):
        running.extend(started())
        for process in running:
            with suppress(psutil.Error):
                if "--type=renderer" in " ".join(process.cmdline()):
                    process.kill()

    site.handle("/crash", kill_the_tabs)
    with pytest.raises(FetchError, match="crashed the browser's tab"):
        await web.fetch(site.serve("/", "<script>fetch('/crash')</script>"), wait_for="#never")

    assert running
    await eventually(lambda: not alive(running) and not started())


async def test_limits_cancels_and_strict_mode(own_browser, site, started):
    browser = {"max_instances": 1, "min_idle": 1, "idle_timeout": 0}
    web, release = own_browser(browser=browser, policy={"compliance_mode": "strict"}), threading.Event()
    site.handle("/hang", lambda _handler: release.wait(100))
    hanging = asyncio.create_task(web.fetch(f"{site.url}/hang", force_render=True))
    await eventually(lambda: site.hits("/hang"))
    queued = asyncio.create_task(web.fetch(site.serve("/report", REPORT), force_render=True))
    await asyncio.sleep(0.7)
    assert not site.hits("/report")
    first = {process for process in started() if process.ppid() == os.getpid()}
    hanging.cancel()
    assert "webdriver is true" in (await queued).markdown
    assert site.hits("/report")[0].headers["user-agent"] == f"markfetch/{__version__}"
    release.set()

    challenge = "<title>Just a moment...</title><script>window._cf_chl_opt = {}; fetch('/solved')</script>"
    with pytest.raises(BlockedError):
        await web.fetch(site.serve("/wall", challenge), force_render=True)
    assert not site.hits("/solved")

    running = started()
    assert first <= set(running), "min_idle keeps the browser"
    await web.aclose()
    await eventually(lambda: not alive(running))


async def test_no_process_outlives_a_killed_server(site):
    require_browser()
    release = threading.Event()
    site.handle("/hang", lambda _handler: release.wait(100))
    program = f"""
import asyncio, markfetch
browser = {{"engine": "playwright", "sandbox": False, "timeout": 100, "launch_timeout": 90}}
web = markfetch.Markfetch(markfetch.Settings(browser=browser, network={{"allow_hosts": "127.0.0.1"}}))
asyncio.run(web.fetch("{site.url}/hang", force_render=True))
"""
    with await asyncio.to_thread(subprocess.Popen, [sys.executable, "-c", program]) as server:
        try:
            await eventually(lambda: site.hits("/hang"))
            running = psutil.Process(server.pid).children(recursive=True)
        finally:
            server.kill()
    assert len(running) > 2
    await eventually(lambda: not alive(running))
    release.set()


async def test_scraplings_solver_is_the_last_resort(own_browser, site):
    """The page is synthetic, and passes only a click in the place where Cloudflare puts its box."""
    box = "<div class=main-content><p>Wait</p><div><div><div style='height:65px' onclick='pass()'></div>"
    code = "window._cf_chl_opt = {cType: 'managed'}; function pass() { document.cookie = 'pass=1'; location.reload() }"
    frame = "<title>Just a moment...</title>"

    def route(handler):
        passed = "pass=1" in handler.seen.headers.get("cookie", "")
        handler.reply(SHELL) if passed else handler.reply(f"{frame}{box}<script>{code}</script>", status=403)

    web = own_browser(browser={"engine": "scrapling", "challenge_timeout": 0, "network_idle_timeout": 0.2})
    assert "The moon pulls" in (await web.fetch(site.handle("/", route))).markdown


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for Chromium is a shell script")
async def test_executable_path_and_launch_timeout(own_browser, site, tmp_path, started):
    stalling = tmp_path / "browser"
    stalling.write_text("#!/bin/sh\nexec cat <&3 >/dev/null\n")
    stalling.chmod(0o700)
    web = own_browser(browser={"executable_path": str(stalling), "launch_timeout": 0.3})
    (note,) = (await web.fetch(site.serve("/", SHELL))).notes
    assert f"{stalling} did not start" in note
    assert "launch_timeout" in note
    assert not started()


async def test_a_missing_browser_is_explained(own_browser, site, monkeypatch, started):
    monkeypatch.setattr(local, "find_browser", lambda _downloaded: None)
    (note,) = (await own_browser().fetch(site.serve("/", SHELL))).notes
    assert "needs JavaScript" in note
    assert "-m playwright install chromium" in note
    assert not started()


@pytest.mark.parametrize(("user", "sandbox", "wanted"), [(0, True, False), (1000, True, True), (1000, False, False)])
def test_the_sandbox_is_on_unless_we_are_root(monkeypatch, user, sandbox, wanted):
    pytest.importorskip("playwright")
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    engine = local.Playwright(BrowserSettings(sandbox=sandbox, headless=False), strict=False, user_agent=None)
    assert (engine.launch_options()["chromium_sandbox"], engine.launch_options()["headless"]) == (wanted, False)


def test_browsers_are_looked_for_where_each_system_keeps_them(monkeypatch, tmp_path):
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert tmp_path / "Microsoft/Edge/Application/msedge.exe" in executables._usual_places("win32")
    assert next(executables._usual_places("darwin")).as_posix().endswith("Chrome.app/Contents/MacOS/Google Chrome")


def test_short_names_and_the_choice_of_engine(make_web, monkeypatch):
    pytest.importorskip("playwright")

    def ready():
        return {plugin.name: plugin.settings for plugin in make_web()._host.plugins.implementing("render")}

    monkeypatch.setenv("PLAYWRIGHT_TIMEOUT_MS", "4500")
    assert ready()["playwright"].timeout == 4.5
    assert "cdp" not in ready()
    monkeypatch.setenv("FORAGE_BROWSER_ENGINE", "obscura")
    with pytest.raises(SettingsError, match="cdp_url"):
        ready()
    monkeypatch.setenv("FORAGE_BROWSER_CDP_URL", "ws://127.0.0.1:9222")
    assert list(ready()) == ["cdp"]
    monkeypatch.setenv("PLAYWRIGHT_DISABLED", "true")
    assert not ready()


async def test_the_applications_loop_need_not_start_processes(own_browser, site, monkeypatch):
    """As a selector loop on Windows cannot."""
    monkeypatch.setattr(asyncio.get_running_loop(), "subprocess_exec", None)
    assert (await own_browser().fetch(site.serve("/", REPORT), force_render=True)).rendered
