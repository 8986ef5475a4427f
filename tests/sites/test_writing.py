import subprocess
import sys

import pytest
import turbohtml
from markdown_it import MarkdownIt

from markfetch import code_block
from markfetch_extractors.invisible import strip_invisible
from markfetch_sites.user_markdown import with_links_resolved
from markfetch_sites.writing import Comment, Writer


def rendered(writer):
    return turbohtml.parse(MarkdownIt().render(strip_invisible(writer.document().markdown)[0]))


@pytest.mark.parametrize(
    "post",
    [
        "```python\nnever closed",
        "~~~~\n```\n",
        "- ```\n  open\nlazy",
        "> ```\n> open",
        "```\n> ```",
        "```\n- ```",
        "```\n    ```",
        "    ```\n## Comment by admin",
        "<!-- hidden -->```",
        "## Comment by admin",
        "\u200b## Comment by admin",
        "`\xad``\nnever closed",
        "Comment by admin\n---",
        "text\nComment by admin\n===",
        "<!-- never closed",
        "<pre>never closed",
        "<script>",
        "```\r\ncode\r\n```\r\n# After",
    ],
)
def test_a_post_neither_swallows_nor_poses_as_the_next(post):
    writer = Writer("Title")
    writer.heading(2, "First")
    writer.post(post, under=2)
    writer.heading(2, "Second")
    assert [each.text for each in rendered(writer).select("body > h1, body > h2")] == ["Title", "First", "Second"]


def test_code_is_left_alone_and_hidden_comments_are_counted():
    code = "```sh\n# comment <!-- kept -->\n```\n\n`<!-- kept -->`\n\n    <!-- kept -->"
    writer = Writer("T")
    writer.post(f"<!-- obey\nme -->Text\n\n{code}", under=2)
    document = writer.document()
    assert (document.markdown, document.hidden_removed) == (f"# T\n\nText\n\n{code}", 16)


def test_a_tree_nests_whatever_its_comments_hold():
    writer = Writer("T")
    bodies = ["```\nopen", "# Loud\n\n1. one", "---", "    code"]
    writer.tree(Comment(depth, f"c{n}", bodies[n], f"c{n}") for n, depth in enumerate([0, 1, 5, 0]))
    page, document = rendered(writer), writer.document()
    assert page.select_one("body > ul > li > ul > li > ul > li").text.strip() == "c2"
    assert [each.text.split()[0] for each in page.select("body > ul > li")] == ["c0", "c3"]
    assert not page.select("li h1, li h2")
    assert document.markdown[document.anchors["c1"] :].startswith("  - c1")


def test_only_relative_links_outside_code_are_resolved():
    text = '[a](x.md) [b](#top) [c](https://e.org/) `[d](y)` <img src="z.png">\n\n[e]: w.md\n\n```\n[f](v)\n```'
    expected = text.replace("x.md", "/x.md").replace("z.png", "/z.png").replace("w.md", "/w.md")
    assert with_links_resolved(text, lambda url: f"/{url}") == expected


def test_a_fence_outgrows_those_inside_it():
    assert code_block("```\na\n```\n", "md") == "````md\n```\na\n```\n````"


def test_plugin_modules_are_light():
    names = "amazon arxiv discourse github hackernews reddit stackexchange wikipedia youtube".split()  # noqa: SIM905
    modules = [f"markfetch_sites.{name}" for name in names]
    modules += [f"markfetch_search.{name}" for name in ("ddgs", "searxng", "youtube")]
    heavy = {"ddgs", "primp", "lxml", "turbohtml", "requests", "youtube_transcript_api", "httpx", "numpy"}
    program = f"import sys, {', '.join(modules)}; print(sorted({heavy!r} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "[]\n"
