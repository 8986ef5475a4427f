import json
import time
from base64 import b64encode

import pytest

REPO = "https://github.com/ann/tool"
ABOUT = {"full_name": "ann/tool", "description": "A *tool*", "default_branch": "main", "owner": {"login": "ann"}}
ISSUE = {
    "number": 1,
    "title": "It breaks",
    "state": "closed",
    "state_reason": "not_planned",
    "user": {"login": "bob"},
    "created_at": "2026-01-02T00:00:00Z",
    "labels": [{"name": "bug"}],
    "comments": 2,
    "body": "<!-- template -->\r\n# Steps\r\n\r\n```sh\r\n# run\r\n```",
}
PULL = ISSUE | {
    "body": None,
    "comments": 0,
    "merged_at": "2026-01-05T00:00:00Z",
    "head": {"label": "bob:fix"},
    "base": {"ref": "main"},
    "changed_files": 2,
    "additions": 1,
    "deletions": 1,
}


def said(id, body, day=3, **more):
    return {"id": id, "body": body, "user": {"login": "ann"}, "created_at": f"2026-01-0{day}T00:00:00Z", **more}


@pytest.fixture
def api(site):
    return lambda path, reply, **more: site.serve(f"/api/repos/ann/tool{path}", json.dumps(reply), **more)


@pytest.fixture
def github(web_with, site):
    return lambda **more: web_with(
        "github", github={"api_url": f"{site.url}/api", "raw_url": f"{site.url}/raw", **more}
    )


async def test_a_repository_is_its_readme(github, api):
    api("", ABOUT | {"stargazers_count": 5, "archived": True})
    readme = b"# Tool\n\n[Guide](docs/guide.md) ![Logo](/logo.png)"
    api("/readme", {"path": "README.md", "content": b64encode(readme).decode()})
    assert (await github().fetch(f"{REPO}.git")).markdown == (
        f"# ann/tool\n\nA \\*tool\\*\n\n- Status: archived\n- Stars: 5\n\n[Files]({REPO}/tree/main)\n\n"
        f"## README.md\n\n## Tool\n\n[Guide]({REPO}/blob/main/docs/guide.md) "
        "![Logo](https://raw.githubusercontent.com/ann/tool/main/logo.png)"
    )


async def test_a_fragment_selects_a_section_of_the_readme(github, api):
    api("", ABOUT)
    api("/readme", {"path": "README.md", "content": b64encode(b"## Set up\n\nRun it.\n\n## Use\n\nNo.").decode()})
    assert (await github().fetch(f"{REPO}?tab=readme-ov-file#set-up")).markdown.strip() == "### Set up\n\nRun it."


async def test_a_repository_without_a_readme(github, api):
    api("", ABOUT)
    assert (await github().fetch(REPO)).markdown.endswith("has no README.")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", "def f():\n\treturn '```'\n", "````py\ndef f():\n\treturn '```'\n````"),
        ("a.html", "<!-- kept --><p>Hi</p>", "```html\n<!-- kept --><p>Hi</p>\n```"),
        ("a.md", "# Hi\n\n[Up](../b.md)", f"# Hi\n\n[Up]({REPO}/blob/fix/it/b.md)"),
        ("b.md", "---\ntitle: Hi\n---\n1. one\n---", "```yaml\ntitle: Hi\n```\n\n1. one\n---"),
        ("empty", "", "```\n\n```"),
    ],
)
async def test_files_are_raw_text(github, site, name, text, expected):
    site.serve(f"/raw/ann/tool/fix/it/src/{name}", text, type="text/plain")
    document = await github().fetch(f"{REPO}/blob/fix/it/src/{name}?plain=1#L2")
    assert document.markdown == f"# ann/tool/fix/it/src/{name}\n\n{expected}"
    assert len(site.seen) == 1


async def test_a_notebook_goes_to_its_extractor(github, site):
    notebook = {"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "markdown", "source": ["Hello there"]}]}
    site.serve("/raw/ann/tool/main/a.ipynb", json.dumps(notebook), type="text/plain")
    assert (await github().fetch(f"{REPO}/blob/main/a.ipynb")).markdown.strip() == "Hello there"


async def test_a_folder_on_a_branch_with_a_slash(github, api, site):
    entries = [{"name": "README.md", "type": "file"}, {"name": "sub", "type": "dir", "html_url": f"{REPO}/tree/x"}]
    api("/contents/docs?ref=fix%2Fit", entries)
    site.serve("/raw/ann/tool/fix/it/docs/README.md", "Read me.")
    document = await github().fetch(f"{REPO}/tree/fix/it/docs")
    assert document.markdown.endswith(f"- [sub/]({REPO}/tree/x)\n- README.md\n\n## README.md\n\nRead me.")


async def test_an_issue_with_paged_comments(github, api):
    api("/issues/1", ISSUE)
    first = said(10, "Why?", author_association="OWNER", reactions={"+1": 2})
    api("/issues/1/comments?per_page=100&page=1", [first], headers={"link": '<x>; rel="next"'})
    api("/issues/1/comments?per_page=100&page=2", [said(11, "Because.", user=None)])
    web = github()
    assert (await web.fetch(f"{REPO}/issues/1")).markdown == (
        "# It breaks (#1)\n\n- Opened: 2026-01-02 by bob\n- State: closed (not planned)\n- Labels: bug\n\n"
        "### Steps\n\n```sh\n# run\n```\n\n## Comment by ann · owner · 2026-01-03 · 2 thumbs up\n\nWhy?\n\n"
        "## Comment by ghost · 2026-01-03\n\nBecause."
    )
    assert (await web.fetch(f"{REPO}/issues/1#issuecomment-11")).markdown.strip().startswith("## Comment by ghost")


async def test_a_pull_request_by_its_issue_address(github, api, site):
    api("/issues/1", ISSUE | {"pull_request": {"url": "x"}})
    api("/pulls/1", PULL)
    api("/pulls/1/reviews", [said(1, "", state="APPROVED"), said(2, "", state="COMMENTED")])
    remark = said(5, "Rename it.", path="a.py", line=3, diff_hunk="@@\n+x = 1")
    api("/pulls/1/comments", [remark, said(6, "Done.", in_reply_to_id=5)])
    change = {"filename": "a.py", "status": "modified", "additions": 1, "deletions": 1}
    api("/pulls/1/files", [change | {"patch": "-y\n+x"}, change | {"filename": "b.png"}])
    document = await github().fetch(f"{REPO}/issues/1")
    assert document.extra["state"] == "merged"
    assert document.markdown.partition("- Labels: bug\n\n")[2] == (
        "## Review by ann · 2026-01-03 · approved\n\n## Review comments\n\n"
        "### a.py · line 3\n\n```diff\n@@\n+x = 1\n```"
        "\n\n- **ann** · 2026-01-03\n  Rename it.\n- **ann** · 2026-01-03\n  Done.\n\n## Changed files\n\n"
        "### a.py · modified · +1 -1\n\n```diff\n-y\n+x\n```\n\n### b.png · modified · +1 -1\n\n"
        "No diff: binary, too large or unchanged."
    )
    assert not site.hits("/api/repos/ann/tool/issues/1/comments")


async def test_the_rate_limit_falls_back_until_it_ends(github, api, site, generic):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": int(time.time()) + 600}
    api("/issues/1", {}, status=403, headers=headers)
    web = github()
    for number in (1, 2):
        document = await web.fetch(generic(f"{REPO}/issues/{number}"))
        assert "generic page has plenty" in document.markdown
        assert "rate limit" in document.notes[0]
    assert not site.hits("/api/repos/ann/tool/issues/2")


@pytest.mark.parametrize(
    ("reply", "status", "says"), [([], 200, "unexpected form"), ({}, 401, "token"), ({}, 404, "404")]
)
async def test_the_token_goes_to_the_api_alone(kit, github, api, site, generic, reply, status, says):
    api("/issues/1", reply, status=status)
    document = await github(token="t0k").fetch(generic(f"{REPO}/issues/1"))
    assert says in document.notes[0]
    assert [seen.headers.get("authorization") for seen in site.seen] == ["Bearer t0k"]
    assert [seen.headers.get("authorization") for seen in kit.site(REPO).hits("/ann/tool/issues/1")] == [None]


@pytest.mark.parametrize("path", ["topics/python", "ann", "ann/tool/issues", "ann/tool/releases"])
async def test_other_pages_are_left_alone(github, generic, site, path):
    assert not (await github().fetch(generic(f"https://github.com/{path}"))).notes
    assert not site.seen


async def test_the_whole_page_can_still_be_asked_for(github, generic):
    assert (await github().fetch(generic(REPO), extract_main=False)).extraction_method == "native"


async def test_recorded_replies(github, site, recorded):
    files = {"": "repo", "/readme": "readme", "/issues/1": "issue", "/issues/1/comments": "issue_comments"}
    for path, name in (files | {"/pulls/1/files": "pull_files", "/pulls/1/comments": "pull_review_comments"}).items():
        site.serve(f"/api/repos/ann/tool{path}", recorded(f"github/{name}.json"))
    site.serve(
        "/api/repos/ann/tool/pulls/1", json.dumps(json.loads(recorded("github/pull.json")) | {"review_comments": 2})
    )
    site.serve("/api/repos/ann/tool/pulls/1/reviews", "[]")
    web = github()
    assert "$ pip install --pre github3.py" in (await web.fetch(REPO)).markdown
    assert (await web.fetch(f"{REPO}/issues/1")).markdown.count("\n## Comment by ") == 3
    assert "### github3/repos/release.py · line 109" in (await web.fetch(f"{REPO}/pull/1/files")).markdown
