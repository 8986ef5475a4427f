"""`web_diff` and its snapshots."""

import asyncio
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import aclosing, closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from markfetch import UnavailableError
from markfetch.reading.differences import compare
from markfetch.settings.reading import SnapshotsSettings
from markfetch.state.snapshots import Snapshot
from markfetch.state.snapshots_sqlite import FILE_NAME, SqliteSnapshots


def store(folder, **options):
    return aclosing(SqliteSnapshots(SnapshotsSettings(dir=str(folder), **options)))


async def test_baseline_change_and_no_change(tool, markdown):
    url = markdown("Open: Monday\n\nPrice: 5")
    assert (await tool("web_diff", url)).fields["status"] == "baseline"
    markdown("Open: Monday\n\nPrice: 6")
    answer = await tool("web_diff", url)
    assert (
        answer.body == "```diff\n--- before\n+++ after\n@@ -1,3 +1,3 @@\n Open: Monday\n \n-Price: 5\n+Price: 6\n```\n"
    )
    assert (answer.fields["lines_added"], answer.fields["lines_removed"]) == (1, 1)
    assert (await tool("web_diff", url)).fields["status"] == "unchanged"
    assert (await tool("web_fetch", url)).body.endswith("Price: 6")


async def test_a_fetch_takes_a_snapshot_of_the_whole_page_that_outlives_the_process(make_web, markdown):
    first = make_web()
    await first.fetch(url := markdown("# A\n\nOne\n\n# B\n\nTwo"), section="A")
    await first.aclose()
    markdown("# A\n\nOne\n\n# B\n\nThree")
    change = await make_web().diff(f"{url}#a")
    assert (change.status, change.added, change.removed) == ("changed", 1, 1)


async def test_a_cached_page_does_not_replace_a_newer_baseline(make_web, markdown):
    stale, other = make_web(), make_web()
    await stale.fetch(url := markdown("One"))
    await stale.diff(url)
    markdown("Two")
    await other.diff(url)
    assert (await stale.fetch(url)).markdown == "One"
    assert (await stale.diff(url)).status == "unchanged"


@pytest.mark.parametrize("other", [{"extract_main": False}, {"caller": "b"}, {"headers": ["Cookie: a=b"]}])
async def test_baselines_are_separate(tool, markdown, other):
    await tool("web_diff", url := markdown("Text"))
    assert (await tool("web_diff", url, **other)).fields["status"] == "baseline"
    assert (await tool("web_diff", url, **other)).fields["status"] == "unchanged"
    assert (await tool("web_diff", url, extract_main=True)).fields["status"] == "unchanged"


@pytest.mark.parametrize("reply", [{"status": 500}, {"status": 404}, {"body": " ", "type": "text/plain"}])
async def test_an_error_never_replaces_a_baseline(tool, site, markdown, reply):
    await tool("web_diff", url := markdown("Text"))
    site.serve("/page", **reply)
    assert (await tool("web_diff", url)).is_error
    await tool("web_fetch", url)
    markdown("Text")
    assert (await tool("web_diff", url)).fields["status"] == "unchanged"


@pytest.mark.parametrize(
    ("sections", "options"),
    [
        ({}, {"headers": {"Authorization": "Bearer k"}}),
        ({"extract": {"domain_overrides": {"127.0.0.1": {"cookies": {"id": "k"}}}}}, {}),
        ({"snapshots": {"enabled": False}}, {}),
    ],
)
async def test_pages_that_are_not_stored_automatically(make_web, markdown, sections, options):
    web = make_web(**sections)
    await web.fetch(url := markdown("Private"), **options)
    assert [(await web.diff(url, **options)).status for _ in range(2)] == ["baseline", "unchanged"]


@pytest.mark.parametrize("disk_full", [False, True])
async def test_a_long_diff_is_read_to_its_end(tool, markdown, site, monkeypatch, disk_full):
    await tool("web_diff", url := markdown("\n".join(f"old {n} ```" for n in range(2000))))
    markdown("\n".join(f"new {n}" for n in range(2000)))
    if disk_full:

        async def refuse(*_arguments, **_options):
            raise UnavailableError("The disk is full.")

        monkeypatch.setattr(SqliteSnapshots, "put", refuse)
    answer, seen = await tool("web_diff", url), ""
    assert ("not updated" in answer.fields.get("note", "")) == disk_full
    markdown("Changed again meanwhile.")
    while True:
        assert len(answer.text) <= 12_000
        assert answer.body.startswith("````diff\n")
        seen += answer.body
        if "nextIndex" not in answer.fields:
            break
        answer = await tool("web_diff", url, start_index=answer.fields["nextIndex"])
    assert re.findall(r"^[-+]\w+ (\d+)", seen, re.MULTILINE) == [str(n) for n in range(2000)] * 2
    assert len(site.hits("/page")) == 2


async def test_an_unusable_folder_fails_a_diff_but_not_a_fetch(make_tools, markdown, tmp_path):
    (tmp_path / "file").touch()
    tool, url = make_tools(snapshots={"dir": str(tmp_path / "file" / "below")}), markdown("Text")
    assert (await tool("web_fetch", url)).body == "Text"
    answer = await tool("web_diff", url)
    assert answer.is_error
    assert "SNAPSHOT_DIR" in answer.body


async def test_a_full_disk_keeps_the_old_snapshot(tmp_path):
    async with store(tmp_path) as snapshots:
        await snapshots.put("", "k", old := Snapshot("old", time.time()))
        snapshots._thread.submit(lambda: snapshots._connection.execute("PRAGMA max_page_count = 8").fetchall()).result()
        with pytest.raises(UnavailableError, match="full"):
            await snapshots.put("", "k", Snapshot(os.urandom(100_000).hex(), time.time()))
        assert await snapshots.get("", "k") == old


async def test_snapshots_that_share_a_commit_keep_their_order(tmp_path):
    async with store(tmp_path) as snapshots:
        writes = [(f"k{n % 5}", Snapshot(str(n), time.time()), n < 45) for n in range(50)]
        await asyncio.gather(*(snapshots.put("", key, each, replace=replace) for key, each, replace in writes))
        assert [(await snapshots.get("", f"k{n}")).text for n in range(5)] == ["40", "41", "42", "43", "44"]


async def test_old_snapshots_are_pruned_and_the_file_is_private(tmp_path):
    folder = tmp_path / "new"
    async with store(folder) as snapshots:
        await snapshots.put("", "old", Snapshot("a", time.time() - 3 * 86400))
    async with store(folder, max_age_days=2) as snapshots:
        assert await snapshots.get("", "old") is None
        await snapshots.put("", "new", Snapshot("b", time.time()))
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        assert database.execute("SELECT key FROM snapshots").fetchall() == [("new",)]
    if os.name == "posix":
        assert (folder.stat().st_mode & 0o777, (folder / FILE_NAME).stat().st_mode & 0o777) == (0o700, 0o600)


async def test_a_newer_or_damaged_file_is_refused_and_left_alone(tmp_path):
    file = tmp_path / FILE_NAME
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    for content, words in ((file.read_bytes(), "format 99.*Upgrade"), (b"not a database" * 99, "Delete the file")):
        file.write_bytes(content)
        async with store(tmp_path) as snapshots:
            with pytest.raises(UnavailableError, match=words):
                await snapshots.put("", "k", Snapshot("a", time.time()))
        assert file.read_bytes() == content


WRITER = """
import asyncio, itertools, os, sys, time
from markfetch.settings.reading import SnapshotsSettings
from markfetch.state.snapshots import Snapshot
from markfetch.state.snapshots_sqlite import SqliteSnapshots
async def main():
    snapshots = SqliteSnapshots(SnapshotsSettings(dir=sys.argv[1]))
    for n in itertools.count():
        await snapshots.put("", "k", Snapshot(os.urandom(50_000).hex() * 2, time.time()))
        if n == 5:
            print(flush=True)
        await asyncio.sleep(0.005)
asyncio.run(main())
"""


def write_and_kill(folder: Path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, folder], stdout=subprocess.PIPE) for _ in range(3)]
    try:
        assert all(writer.stdout.readline() for writer in writers)
        assert [writer.poll() for writer in writers] == [None] * 3
    finally:
        for writer in writers:
            with writer:
                writer.kill()


async def test_several_processes_write_and_are_killed(tmp_path):
    write_and_kill(tmp_path)
    async with store(tmp_path) as snapshots:
        text = (await snapshots.get("", "k")).text
    assert text == text[:100_000] * 2


lines = st.lists(st.sampled_from(["", "", "a", "b", *"cdefghijklmn"]), min_size=1, max_size=50)


@settings(deadline=None, derandomize=True, database=None, max_examples=300, suppress_health_check=list(HealthCheck))
@given(lines, lines)
def test_a_diff_turns_the_old_text_into_the_new(old, new):
    patched, place = [], 0
    for line in compare("\n".join(old), "\n".join(new)).hunks.splitlines():
        if header := re.match(r"@@ -(\d+),\d+ \+(\d+)", line):
            patched += old[place : int(header[1]) - 1]
            place = int(header[1]) - 1
            assert len(patched) == int(header[2]) - 1
            continue
        if line[0] != "+":
            assert old[place] == line[1:]
            place += 1
        if line[0] != "-":
            patched.append(line[1:])
    assert patched + old[place:] == new


def test_small_changes_among_repeated_lines_stay_small():
    old = ["same", ""] * 20_000
    assert compare("\n".join(["x", *old, "y"]), "\n".join(["z", *old[2:], "w"]))[1:] == (2, 4)


def test_many_changes_in_a_repeated_part_are_each_shown_alone():
    def text(mark):
        return "\n".join(f"Row {n}\n{part} {n} {mark * (part == 'b')}" for part in "abc" for n in range(500))

    assert compare(text("x"), text("y"))[1:] == (500, 500)


async def test_a_full_file_keeps_its_baselines_and_takes_only_those_asked_for(make_tools, markdown, caplog):
    tool = make_tools(snapshots={"max_bytes": 1})
    watched, passing = markdown("One.", "/watched"), markdown("One.", "/passing")
    assert (await tool("web_diff", watched)).fields["status"] == "baseline"
    assert (await tool("web_fetch", passing)).body == "One."
    markdown("Two.", "/watched")
    assert (await tool("web_diff", watched)).fields["status"] == "changed"
    assert (await tool("web_diff", passing)).fields["status"] == "baseline"
    assert "snapshots.max_bytes" in caplog.text
