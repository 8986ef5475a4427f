import pytest
from markdown_it import MarkdownIt

from markfetch import in_prose, prose_spans, with_fence_closed


@pytest.mark.parametrize(
    "markdown",
    [
        "a\n```\nb\n```\nc",
        "a\r\n```\r\nb\r\n```\r\nc",
        "````\na\n```\nb\n`````\nc",
        "~~~ `\na\n```\nb\n~~~\nc",
        "``` a `\nb",
        "```\na\n``` b\nc",
        "```\na\n> ```\nb\n- ```\nc\n    ```\nd\n\t```\ne\n   ```\nf",
        "> ```\n> a\nb",
        "> ```\n> a\n> ```\n> b\n> ```\n> c\nd",
        "1. - ```\n     a\n     ```\n     b",
        "- a\n  - b\n    ```\n    c\nd",
    ],
)
def test_code_is_where_commonmark_finds_it(markdown):
    fenced = "".join(token.content for token in MarkdownIt().parse(markdown) if token.type == "fence")
    changed = in_prose(markdown, str.upper)
    assert changed.lower() == markdown
    assert list(filter(str.islower, changed)) == list(filter(str.islower, fenced))


def test_prose_is_in_whole_lines():
    assert list(prose_spans("a\n```\nb\n```\n```\n```\nc")) == [(0, 2), (20, 21)]


@pytest.mark.parametrize(
    ("markdown", "added"),
    [("```", "\n```"), ("> - ~~~~ sh\n>   a", "\n>   ~~~~"), ("```\na\n```", ""), ("- ```\na", ""), ("a", "")],
)
def test_only_a_fence_that_is_open_at_the_end_is_closed(markdown, added):
    assert with_fence_closed(markdown) == markdown + added
