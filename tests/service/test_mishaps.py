"""Whatever happens to a real server, it answers the next call or exits cleanly, and keeps what it has stored."""

import random
import sys
import time
from contextlib import closing

import psutil
import pytest

from document_files import pdf, text
from serving import PATIENCE, Conversation, Service, article, eventually

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and process limits")


def test_cancelling_every_tool_at_any_moment(site):
    chance = random.Random(1)
    watched = site.serve("/watched", article("Before"))
    pages = [site.serve(f"/docs/{n}", f"{article()}<a href={n + 1}>on</a>", delay=0.005) for n in range(8)]
    calls = {
        "web_fetch": {"url": pages[0], "query": "moon"},
        "web_fetch_batch": {"urls": pages},
        "web_fetch_links": {"url": pages[1]},
        "web_fetch_raw": {"url": pages[2]},
        "web_diff": {"url": pages[3]},
        "web_crawl": {"url": site.serve("/docs/", f"{article()}<a href=0>on</a>")},
    }
    with Conversation(FORAGE_CACHE_ENABLED="false") as server:
        assert 'status: "baseline"' in server.call("web_diff", url=watched)
        for id, (name, arguments) in enumerate([*calls.items()] * 5, 1):
            server.send("tools/call", id, name=name, arguments=arguments)
            time.sleep(chance.uniform(0, 0.03))
            server.send("notifications/cancelled", requestId=id)
        for name, arguments in calls.items():
            assert "\nerror:" not in server.call(name, **arguments)
        site.serve("/watched", article("After"))
        assert "-# Before\n+# After" in server.call("web_diff", url=watched)
        _, log = server.process.communicate()
    assert (server.process.returncode, log) == (0, b"")


def test_closing_stdin_at_once_keeps_the_snapshot_of_what_was_answered(site):
    url = site.serve("/page", article("Before"))
    with Conversation() as server:
        server.call("web_fetch", url=url)
        server.process.communicate()
    site.serve("/page", article("After"))
    with Conversation() as server:
        assert "-# Before\n+# After" in server.call("web_diff", url=url)

        # This client stops reading instead.
        server.process.stdout.close()
        server.fetch(1, url)
        server.process.stdin.close()
        assert server.process.wait(PATIENCE) == 0
        assert b"Traceback" not in server.process.stderr.read()


@linux
def test_a_full_disk_then_a_killed_converter(site):
    url = site.serve("/page", article("Before"))
    report = site.serve("/report.pdf", pdf(text(72, 700, "High tide is at six.")), type="application/pdf")
    with Conversation(FORAGE_CACHE_ENABLED="false") as server:
        process = psutil.Process(server.process.pid)
        server.call("web_diff", url=url)
        site.serve("/page", article("After"))
        room = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))
        assert "After 1." in server.call("web_fetch", url=url)
        assert "The baseline was not updated." in server.call("web_diff", url=url)
        process.rlimit(psutil.RLIMIT_FSIZE, room)
        assert "-# Before\n+# After" in server.call("web_diff", url=url)

        assert "High tide" in server.call("web_fetch", url=report)
        [converter] = process.children()
        converter.suspend()
        server.fetch(1, report)
        eventually(lambda: len(site.hits("/report.pdf")) == 2)
        converter.kill()
        assert "High tide" in server.answer(1)
        assert 'extraction_method: "liteparse"' in server.call("web_fetch", url=report)


@linux
def test_a_killed_http_worker_is_replaced_and_the_cache_stays(site, tmp_path):
    url = site.serve("/page", article())
    with closing(Service(tmp_path / "log", "--port", "0", "--workers", "2", TMPDIR=str(tmp_path))) as service:
        service.wait_until_ready().extract(url)

        def workers():
            children = psutil.Process(service.process.pid).children()
            alive = (each for each in children if each.status() != psutil.STATUS_ZOMBIE)
            return {each for each in alive if any(found.status == "LISTEN" for found in each.net_connections())}

        victim, survivor = workers()
        victim.kill()
        psutil.wait_procs([victim], PATIENCE)
        assert service.extract(url).headers["x-forage-cache"] == "hit"
        eventually(lambda: workers() - {survivor})
        survivor.kill()
        psutil.wait_procs([survivor], PATIENCE)
        assert service.extract(url).headers["x-forage-cache"] == "hit"
    assert service.process.returncode == 0
