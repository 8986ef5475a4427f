"""Page text never turns into markup, and has no more escapes than that needs."""

import html
import random
import re

import pytest
import turbohtml
from markdown_it import MarkdownIt

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *'*_`~#>-+=[]():<&\\|!.@"\n\xa0\u200b\ufdd0',
    *["**", "__", "```", "~~", "~~~", "## ", "- ", "===", "---", "1.", "1. ", "2) ", "](", "![", "[x]", "[ ]", "[^1]"],
    *["<b>", "</p>", "<em>", "<!--", "amp;", "&#35;", " | ", " ", " ", "    ", "a", "word", "x_y", "中", "é", "5"],
]
BLOCKS = [
    "<p>{}</p><p id=a>{}</p>",
    "<h2>h {}</h2><p>{}</p>",
    "<ul><li>{}<li id=b>{}</ul>",
    "<blockquote>{}</blockquote><div>{}</div>",
    "<table><tr><th>h {}<th>k<tr><td>c<td>d {}</table>",
]
RENDERED_AS = {"b": {"strong"}, "i": {"em"}, "del": {"s", "del"}, "table": {"table", "thead"}}


def inline(chance, tags):
    parts = []
    for _ in range(chance.randint(1, 3)):
        if (roll := chance.random()) < 0.55 or len(tags) < 6:
            parts.append(html.escape("".join(chance.choices(PIECES, k=chance.randint(1, 4)))))
        elif roll < 0.62:
            parts.append("<br>")
        else:
            tag = chance.choice(tags)
            content = inline(chance, [each for each in tags if each != tag])
            if tag == "code":
                content = re.sub(r"\n|<br>", " ", content)
            parts.append(f"<{tag}>{content}</{tag.split()[0]}>")
    return "".join(parts)


def letters(tree):
    return re.sub(r"[\s\u200b\ufdd0]", "", tree.text)


@pytest.mark.parametrize("seed", range(4))
def test_random_text_renders_as_itself(md, seed):
    chance = random.Random(seed)
    tags = ["b", "i", "del", "span id=s", "code", "sub", "a href=https://example.org/"]
    for _ in range(400):
        page = chance.choice(BLOCKS).format(inline(chance, tags), inline(chance, tags))
        markdown = md(page)
        source, rendered = turbohtml.parse(page), turbohtml.parse(RENDERER.render(markdown))
        allowed = {"p", "br"}.union(*(RENDERED_AS.get(each.tag, {each.tag}) for each in source.select("*")))
        assert letters(rendered) == letters(source), (page, markdown)
        assert {each.tag for each in rendered.select("*")} <= allowed, (page, markdown)
        assert len(rendered.select("td, th")) == len(source.select("td, th")), (page, markdown)


@pytest.mark.parametrize(
    "text",
    ["snake_case_name", "a[0] and [sic]", "1.5 litres", "-5 °C", "#tag", "2 * 3", "~5 km", "C:\\Users", "p<.01", "R&D"],
)
def test_harmless_text_has_no_escapes(md, text):
    assert md(f"<p>{html.escape(text)}</p>") == text


def test_an_invisible_character_does_not_shield_markup(md):
    assert md("<p>\u200b# a &lt;\u200bscript></p>") == "\\# a \\<script>"
