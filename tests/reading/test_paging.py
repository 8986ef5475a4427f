"""Parts add up to the whole, fit their budget, and keep code and tables readable."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from markfetch import Document
from markfetch.reading.paging import first_part
from markfetch.reading.passages import passages_of
from markfetch.reading.structure import Span, Structure
from markfetch.reading.views import Selection, Viewer

steady = settings(deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))

PIECES = [
    "\n",
    "\n\n",
    "# ",
    "## ",
    "```",
    "````",
    "~~~",
    "> ",
    "- ",
    "  ",
    "|",
    "|---|",
    "---",
    "===",
    "\r\n",
    "。",
    ". ",
]
noise = st.lists(st.sampled_from([*PIECES, "word ", "x" * 90, "😀", "| a | b |\n"]), max_size=150).map("".join)
words = st.integers(1, 150).map(lambda count: " ".join(["tide."] * count))
code = st.lists(st.sampled_from(["x = 1", "", "# note", "y" * 70]), min_size=1, max_size=60)
blocks = st.one_of(
    words,
    st.tuples(st.integers(1, 4), st.integers(0, 99)).map(lambda pair: f"{'#' * pair[0]} Title {pair[1]}"),
    code.map(lambda lines: "\n".join(["```python", *lines, "```"])),
    code.map(lambda lines: "\n".join(["- Step:\n\n  ```sh", *(f"  {line}" for line in lines), "  ```"])),
    st.integers(1, 90).map(lambda rows: "\n".join(["| k | v |\n| --- | --- |", *["| key | value |"] * rows])),
)
documents = st.lists(blocks, min_size=1, max_size=14).map("\n\n".join)


def parts_of(text, room):
    structure, start = Structure(text), 0
    while start < len(text):
        part = first_part(structure, Span(start, len(text)), room)
        assert part.start == start < part.end
        yield part
        start = part.end


@settings(steady, max_examples=400)
@given(st.one_of(noise, documents, st.text()), st.integers(20, 900))
def test_any_text_and_budget_loses_and_repeats_nothing(text, room):
    parts = list(parts_of(text, room))
    assert "".join(text[part.start : part.end] for part in parts) == text
    assert all(len(part.of(text)) <= room for part in parts)


@steady
@given(documents, st.integers(150, 2500))
def test_a_block_is_cut_only_when_it_alone_is_too_long(text, room):
    structure = Structure(text)
    for part in parts_of(text, room):
        if block := structure.block_across(part.end):
            assert block.end - block.start > room


@steady
@given(documents, st.integers(200, 2500))
def test_another_parser_finds_the_same_code_and_rows_in_the_parts(text, room):
    def content(markdown):
        tokens = MarkdownIt().enable("table").parse(markdown)
        lines = [line.strip() for token in tokens if token.type == "fence" for line in token.content.splitlines()]
        return list(filter(None, lines)), sum(token.type == "td_open" for token in tokens)

    pieces = [content(part.of(text)) for part in parts_of(text, room)]
    assert ([line for lines, _ in pieces for line in lines], sum(cells for _, cells in pieces)) == content(text)


@steady
@given(st.one_of(noise, documents), st.integers(500, 3000), st.text(max_size=400))
def test_whole_replies_fit_and_lead_to_the_end(text, budget, title):
    document, start, seen = Document(text, "https://example.com/a", title=title), 0, ""
    while start is not None:
        view = Viewer(document, Selection(start=start, budget=budget)).view()
        assert len(str(view.reply())) <= budget
        own = text[start : view.next_index]
        assert own in view.markdown if view.fields().get("repeated") else own == view.markdown
        seen, start = seen + own, view.next_index
    assert seen == text


@steady
@given(st.one_of(noise, documents))
def test_every_word_is_in_a_passage_or_a_heading(text):
    structure, left = Structure(text), list(text)
    spans = [passage.part[:2] for passage in passages_of(structure)]
    for start, end in spans + [(heading.start, heading.body) for heading in structure.headings]:
        left[start:end] = " " * (end - start)
    assert not "".join(left).strip()


def test_cuts_prefer_a_heading_and_never_strand_one():
    text = f"{'a ' * 160}\n\n## Two\n\n### Three\n\n{'b ' * 30}\n\n{'c ' * 200}"
    assert text[next(parts_of(text, 500)).end :].startswith("## Two")


def test_a_cut_block_repeats_its_fence_or_header():
    listing, table = "```js\n" + "go();\n" * 100 + "```", "| a |\n|---|\n" + "| 1 |\n" * 100
    assert all(part.of(listing).startswith("```js\ngo") for part in parts_of(listing, 200))
    assert all(part.of(listing).rstrip().endswith(";\n```") for part in parts_of(listing, 200))
    assert all(part.of(table).startswith("| a |\n|---|\n| 1") for part in parts_of(table, 200))


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("# A\n```sh\n# comment\n```\n## B", ["A", "B"]),
        ("````md\n```\n# inner\n```\n````\n# Out", ["Out"]),
        ("A\n===\n\ntext\n\nB\n---\n\none\ntwo\n\n---\n", ["A", "B"]),
        ("> ```\n> never closed\n\n# After", ["After"]),
        ("## [The `run_it` *call*](https://x.example/(a)) [¶](#p)\r\n#tag\n", ["The run_it call"]),
        ("## C\\# ##\n## F#", ["C#", "F#"]),
    ],
)
def test_headings(text, titles):
    assert [heading.text for heading in Structure(text).headings] == titles
