"""Windows shells expand nothing, so the command line does: for files, and for nothing else."""

import sys
from pathlib import Path
from types import SimpleNamespace

from markfetch.doors import cli
from markfetch.doors.cli.windows import with_wildcards_expanded


def test_a_query_reaches_the_command_as_typed(monkeypatch):
    given, typed = [], ["search", "what is %PATH% or $PATH", "*", "~synonym"]
    as_windows = SimpleNamespace(platform="win32", argv=["markfetch", *typed, "~/a"], modules={}, exit=sys.exit)
    monkeypatch.setattr(cli, "sys", as_windows)
    # click expands arguments only when it is left to read them itself.
    monkeypatch.setattr(cli, "cli", lambda arguments, **_: given.extend(arguments))
    cli.main()
    assert (given[:-1], Path(given[-1])) == (typed, Path.home() / "a")


def test_wildcards_name_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.html", "a [1].html", "c.pdf"):
        Path(name).touch()
    assert with_wildcards_expanded(["*.html", "a [1].*"]) == ("a [1].html", "b.html", "a [1].html")
    others = ("https://example.com/?q=*", "example.com/a?b", "*.docx", "-")
    assert with_wildcards_expanded(others) == others
