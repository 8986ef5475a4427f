"""`markfetch fetch`, `links`, `diff` and `crawl`."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from markfetch import InvalidRequestError
from markfetch.doors.cli.file_names import file_name
from markfetch.doors.cli.saving import Folder
from markfetch.doors.cli.url_list import read_url_list

WORDS = "The harbour office keeps a record of every vessel that passes the outer mark at night. " * 3
LONG = "\n\n".join(f"## Topic {n}\n\n{WORDS.strip()}" for n in range(80))


def saved(folder="out"):
    return sorted(path.name for path in Path(folder).rglob("*.md"))


def records(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def test_documents_are_whole_unless_asked(markfetch, markdown):
    url = markdown(LONG)
    assert markfetch("fetch", url, "--no-frontmatter").stdout == f"{LONG}\n"
    assert markfetch("fetch", url, "--section", "Topic 7", "--no-frontmatter").stdout.startswith("## Topic 7\n")
    assert "[s80] Topic 79" in markfetch("fetch", url, "--outline").stdout
    assert "start_index=" in markfetch("fetch", url, "--max-chars", 900, "--no-frontmatter").stderr
    assert json.loads(markfetch("fetch", url, "--json").stdout)["markdown"] == LONG
    assert markfetch("fetch", url, "--raw").stdout == f"{LONG}\n"
    markfetch("fetch", url, "-o", "one.md")
    assert Path("one.md").read_text(encoding="utf-8").endswith(f"{LONG}\n")


def test_files_and_standard_input(markfetch):
    html = f"<main><h1>T</h1><p>{WORDS}<h2 id=b>B</h2><p>See the <a href=next>next page</a> for more of this.</main>"
    Path("a page.html").write_text(html, encoding="utf-8")
    for source in ("a page.html", "-", Path("a page.html").resolve().as_uri()):
        result = markfetch("fetch", source, "--base-url", "https://example.com/d/", input=html)
        assert "[next page](https://example.com/d/next)" in result.stdout
    assert markfetch("fetch", "a page.html#b", "--no-frontmatter").stdout.startswith("## B")


@pytest.mark.parametrize("name", ["report.pdf", "./notes", "docs/a.html", "C:\\a\\b.docx", "."])
def test_a_missing_file_is_not_taken_for_a_site(markfetch, name):
    assert str(markfetch("fetch", name).exception).startswith(("Cannot read", ". is a folder"))


def test_a_list_cannot_name_local_files(markfetch, markdown):
    secret = Path("secret.txt").resolve()
    secret.write_text("Private words.")
    result = markfetch("fetch", "-i", "-", input=f"{markdown('Public.')}\n{secret.as_uri()}\n{secret}\n")
    assert "Public." in result.stdout
    assert "Private words" not in result.output


def test_many_are_printed_in_order_and_a_failure_sets_the_status(markfetch, site, markdown):
    slow = site.serve("/slow", "Slow.", delay=0.2, type="text/plain")
    result = markfetch("fetch", slow, f"{site.url}/gone", markdown("Quick."), "--json")
    assert [json.loads(line).get("markdown") for line in result.stdout.splitlines()] == ["Slow.", None, "Quick."]
    assert result.exit_code == 1
    assert "/gone: 127.0.0.1 answered HTTP 404" in result.stderr


def test_a_folder_resumes_and_keeps_other_files(markfetch, site, markdown):
    urls = [markdown("Lower.", "/a"), markdown("Upper.", "/A"), markdown("Page.", "/mine"), f"{site.url}/late"]
    mine = Path("out", f"127.0.0.1-{site.port}", "mine.md")
    mine.parent.mkdir(parents=True)
    mine.write_text("My notes.", encoding="utf-8")
    assert markfetch("fetch", *urls, "-o", "out").exit_code == 1
    markdown("Late.", "/late")
    with Path("out/.markfetch.jsonl").open("a", encoding="utf-8") as journal:
        journal.write('{"markfetch": 1, "sou')
    result = markfetch("fetch", *urls, "-o", "out")
    assert (result.exit_code, len(site.hits("/a"))) == (0, 1)
    assert result.stderr.startswith("1 saved, 3 already there.")
    assert len({name.lower() for name in saved()}) == 5
    assert mine.read_text(encoding="utf-8") == "My notes."
    assert "other options" in str(markfetch("fetch", *urls, "-o", "out", "--query", "late").exception)
    assert markfetch("fetch", *urls, "-o", "out", "--overwrite").stderr == "4 saved.\n"
    assert len(saved()) == 5


def test_a_journal_cannot_point_outside_its_folder(markfetch, markdown):
    url = markdown("Text.")
    Path("out").mkdir()
    Path("out/.markfetch.jsonl").write_text(
        json.dumps({"markfetch": 1, "source": url, "file": "../x.md"}) + "\n", encoding="utf-8"
    )
    markfetch("fetch", url, "-o", "out")
    assert saved(".") == ["page.md"] == saved()


def test_json_lines_resume(markfetch, site, markdown):
    urls = [markdown("One\u2028line.", "/1"), f"{site.url}/2", markdown("Three.", "/3")]
    markfetch("fetch", *urls[:2], "-o", "out.jsonl")
    assert sum("error" in record for record in records("out.jsonl")) == 1
    with Path("out.jsonl").open("a", encoding="utf-8") as file:
        file.write(f'{{"markfetch": 1, "source": "{urls[2]}", "markdown": "Thr')
    markdown("Two.", "/2")
    assert markfetch("fetch", *urls, "-o", "out.jsonl").exit_code == 0
    assert sorted(record["source"] for record in records("out.jsonl") if "markdown" in record) == urls
    assert (len(records("out.jsonl")), len(site.hits("/1"))) == (3, 1)
    assert "other options" in str(markfetch("fetch", *urls, "-o", "out.jsonl", "--query", "x").exception)


@pytest.mark.parametrize(
    ("content", "words"), [('{"my": "data"}', "not written by"), ('{"markfetch": 2, "source": ""}\n', "newer")]
)
def test_a_file_that_is_not_ours_is_left_alone(markfetch, markdown, content, words):
    Path("out.jsonl").write_text(content, encoding="utf-8")
    assert words in str(markfetch("fetch", markdown("Text."), "-o", "out.jsonl").exception)
    assert Path("out.jsonl").read_text(encoding="utf-8") == content


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/", "index.md"),
        ("/docs/install.html", "docs/install.md"),
        ("/%2e%2e/..%2f..%5cetc/.hidden", "etc/hidden.md"),
        ("/con/NUL.txt", "_con/_NUL.txt.md"),
        ("/a.md/b", "a_md/b.md"),
        ("/-rf $(x)/s?q=a:b*", "rf-x/s-q-a-b.md"),
        ("/%E6%96%87%E6%A1%A3", "文档.md"),
    ],
)
def test_file_names(path, name):
    assert file_name(f"https://example.com{path}") == f"example.com/{name}"


def test_long_names_are_shortened():
    assert len(file_name("https://example.com/" + "/".join(["文" * 300] * 20))) < 170


A, B = "https://example.com/a?x=1,2", "https://example.org/b_(c)"


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff# Reading list\r\n\r\n  {A}\u00a0\r\n{B}  # later\r\n".encode(),
        f"{A}\r{B}".encode("utf-16"),
        f'Links, March\n\nTitle,URL,Home\n"One, two","{A}",https://x.example\nThree,{B},\n,,\n'.encode(),
        f"Größe;{A}\nB;{B}\n".encode("cp1252"),
        f"{A}\tFirst\n{B}\tSecond\n".encode(),
        f"url\n“{A}”\n<{B}>".encode(),
        f"## Links\n\n- [One]({A})\n2. See {B}.\n".encode(),
        json.dumps([A, B]).encode(),
        json.dumps([{"url": A}, {"url": B}], indent=1).encode(),
        f"{A}, {B}".encode(),
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><DT><A HREF="{A}">a</A><DT><A HREF="{B}">b</A>'.encode(),
    ],
)
def test_lists_as_people_save_them(data):
    found = read_url_list(data, "list")
    assert (found.urls, found.skipped) == ([A, B], [])


def test_lines_that_are_not_urls_are_reported():
    found = read_url_list(b"example.com/a\nTotal 1\nhttps://example.com/my file.pdf\nhtp://typo.example", "list")
    assert found.urls == ["example.com/a", "https://example.com/my file.pdf", "htp://typo.example"]
    assert found.skipped == [(2, "Total 1")]


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"PK\x03\x04", "not a text file"), (b"\n", "no URL"), (f"old,new\n{B},{B}".encode(), "Columns 1 and 2")],
)
def test_lists_that_are_refused(data, words):
    with pytest.raises(InvalidRequestError, match=words):
        read_url_list(data, "list")


def test_explain(markfetch, site):
    result = markfetch("fetch", site.serve("/a", f"<p>{WORDS}"), "--explain")
    rows = [line.split() for line in result.stderr.splitlines()[2:]]
    assert ["fetch", "http", "used"] in [row[:3] for row in rows]
    assert all(float(row[3]) >= 0 and row[4:] for row in rows)
    assert "HOOK" not in result.stdout
    assert "HTTP 404" in markfetch("fetch", f"{site.url}/gone", "--explain").stderr


def test_links_and_diff(markfetch, site, markdown):
    url = markdown("[A](/a) and [B](https://b.example/)")
    assert markfetch("links", url, "--urls", "--filter-internal").stdout == f"{site.url}/a\n"
    assert markfetch("diff", url, "--exit-code").exit_code == 0
    markdown("New.")
    result = markfetch("diff", url, "--exit-code")
    assert (result.exit_code, "\n+New.\n" in result.stdout) == (3, True)


@pytest.fixture
def docs(site):
    for n in range(7):
        children = "".join(f"<a href={child}>Next</a>" for child in (2 * n + 1, 2 * n + 2) if child < 7)
        site.serve(f"/docs/{n or ''}", f"<title>P{n}</title><nav>{children}</nav><main><p>Page {n}. {WORDS}</main>")
    return f"{site.url}/docs/"


def test_an_interrupted_crawl_goes_on(markfetch, site, docs, monkeypatch):
    add = Folder.add

    def add_until_interrupted(self, source, *rest):
        if source.endswith("/3"):
            raise KeyboardInterrupt
        add(self, source, *rest)

    with monkeypatch.context() as patched:
        patched.setattr(Folder, "add", add_until_interrupted)
        assert "3 saved. Run the same command to go on." in markfetch("crawl", docs, "-o", "out").stderr
    result = markfetch("crawl", docs, "-o", "out")
    assert (result.exit_code, result.stderr[:26]) == (0, "4 saved, 3 already there. ")
    assert saved() == [*(f"{n}.md" for n in range(1, 7)), "index.md"]
    assert len(site.hits("/docs/1")) == 1


def test_a_crawl_to_json_lines_goes_on_past_its_limits(markfetch, docs):
    assert "max_depth=1" in markfetch("crawl", docs, "-o", "out.jsonl", "--max-depth", 1).stderr
    markfetch("crawl", docs, "-o", "out.jsonl")
    assert [record["markdown"][:6] for record in records("out.jsonl")] == [f"Page {n}" for n in range(7)]
    assert len(markfetch("crawl", docs, "--urls").stdout.split()) == 7


def test_no_server_library_is_imported(markfetch, markdown):
    script = (
        "import sys; from markfetch.doors.cli import cli\n"
        "for name in ('fetch', 'links', 'diff', 'crawl'): cli([name, sys.argv[1]], standalone_mode=False)\n"
        "assert not {'mcp', 'fastapi', 'starlette', 'uvicorn'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, markdown("Text.")], capture_output=True).returncode == 0


@pytest.mark.parametrize("output", ["page.md", "pages.jsonl", "out"])
def test_a_full_disk_is_one_line_and_costs_no_earlier_output(tmp_path, output):
    resource = pytest.importorskip("resource")
    sources = [tmp_path / "small.txt", tmp_path / "large.txt"]
    sources[0].write_text("Earlier words.")
    sources[1].write_text(WORDS * 10)  # Within a file's buffer, so that the write is tried again on closing.

    def fetch(source):
        command = [sys.executable, "-B", "-m", "markfetch", "fetch", source, "-o", tmp_path / output]
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000))
        return subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, check=False)

    assert fetch(sources[0]).returncode == 0
    failed = fetch(sources[1])
    assert failed.returncode == 1
    assert failed.stderr.splitlines()[-1].startswith("markfetch: Cannot write")
    assert "Traceback" not in failed.stderr
    written = [path for path in tmp_path.rglob("*") if path.suffix in (".md", ".jsonl")]
    assert any("Earlier words." in path.read_text() for path in written)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_standard_output_on_a_full_disk():
    command = [sys.executable, "-m", "markfetch", "fetch", "-"]
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run(command, input="Tides.", stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, "markfetch: Cannot write the output: No space left on device.\n")


def test_rate_limit_outranks_the_variable(markfetch, site, monkeypatch):
    rates = []

    async def note(_state, policy, *_):
        rates.append(policy.rate_limit_per_domain)

    monkeypatch.setattr("markfetch.policy.wait_for_turn", note)
    assert markfetch("crawl", site.serve("/", "<p>Tides."), "-o", "out", "--rate-limit", 60).exit_code == 0
    assert set(rates) == {60}


def test_logs_are_masked(markfetch, markdown, monkeypatch):
    async def crash(*_):
        raise ValueError("key-of-youtube is wrong")

    monkeypatch.setenv("YOUTUBE_API_KEY", "key-of-youtube")
    monkeypatch.setattr("markfetch.doors.cli.fetch.load", crash)
    result = markfetch("fetch", markdown("A"), markdown("B", "/b"))
    assert "ValueError: *** is wrong" in result.stderr
    assert "key-of-youtube" not in result.output


def test_a_password_in_a_url_is_not_repeated(markfetch, markdown):
    url = markdown(WORDS)
    result = markfetch("fetch", url.replace("//", "//ann:hunter2@"), f"{url}?b", "--explain", "-o", "out.jsonl")
    assert f"markfetch: {url}: The URL holds a user name or password." in result.stderr
    assert "hunter2" not in result.output + Path("out.jsonl").read_text("utf-8")


@pytest.mark.parametrize("command", ["links", "diff", "crawl", "fetch --raw"])
def test_a_file_is_not_taken_for_a_site_where_only_urls_work(markfetch, command):
    assert str(markfetch(*command.split(), "docs/a.html").exception).startswith("docs/a.html names a file")


@pytest.mark.parametrize("reading", [["notes.txt"], ["-i", "notes.txt"]])
def test_an_input_is_never_replaced_by_the_output(markfetch, reading):
    Path("notes.txt").write_text("http://127.0.0.1/a", encoding="utf-8")
    assert "is being read" in markfetch("fetch", *reading, "-o", "./notes.txt").stderr
    assert Path("notes.txt").read_text(encoding="utf-8") == "http://127.0.0.1/a"
