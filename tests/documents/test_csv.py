import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from markfetch_extractors.documents import writing

URL = "https://example.com/a.csv"
CLEAN = 'name,price,code\nCafé crème,"1,50",00501\n"Tea ""hot""",2,N/A\n'
TABLE = '| name | price | code |\n| --- | --- | --- |\n| Café crème | 1,50 | 00501 |\n| Tea "hot" | 2 | N/A |'
TABS = 'name\tprice\tcode\nCafé crème\t1,50\t00501\nTea "hot"\t2\tN/A\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode() + b"\x1a",
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", ",,\n,,,,\n").encode(),
        CLEAN.replace(',"1,50",', ', "1,50" , ').encode(),
        f"```csv\n{CLEAN}```\n".encode(),
        CLEAN.replace("N/A", "\x1b[32mN/A\x1b[0m").encode(),
        TABS.encode(),
        TABS.encode("utf-16"),
        TABS.replace("\t", ";").encode(),
        TABS.replace("\t", "|").encode(),
        b"sep=^\n" + TABS.replace("\t", "^").encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_table(extract, data):
    document = extract(data, URL)
    assert (document.markdown, document.notes) == (TABLE, ())


@pytest.mark.parametrize(
    ("above", "shown"), [("Prices,,\n,,\n", "Prices"), ("# Saved: May, 2020\n", "\\# Saved: May, 2020")]
)
def test_lines_above_the_header_are_text(extract, above, shown):
    assert extract((above + CLEAN).encode(), URL).markdown == f"{shown}\n\n{TABLE}"


@pytest.mark.parametrize(
    ("data", "header"),
    [
        ("# of items,price\n1,2\n", "| # of items | price |"),
        ("price\n1,5\n2,25\n", "| price |"),
        ("a,b\n1,2,3\n", "| a | b |  |"),
    ],
)
def test_the_header_is_found(extract, data, header):
    assert extract(data.encode(), URL).markdown.splitlines()[0] == header


def test_a_stray_quote_swallows_no_rows(extract):
    document = extract(b'a,b\n"5 inch,1\nnext,2\n', URL)
    assert document.markdown.endswith('| "5 inch | 1 |\n| next | 2 |')
    assert "Line 2" in document.notes[0]
    assert extract(b"a,b\n" + b'x","y\n' * 500, URL).markdown.count("\n") == 501


def test_a_very_long_cell_with_line_breaks(extract):
    assert extract(f'a,b\n1,"{"x " * 100_000}\ny"\n'.encode(), URL).markdown.endswith("x x<br>y |")


def test_one_wide_row_does_not_multiply_the_output(extract):
    data = (",".join("x" * 2000) + "\n" + "1,2\n" * 2000).encode()
    assert len(extract(data, URL).markdown) < 20 * len(data)


@settings(deadline=None, database=None, derandomize=True, max_examples=300)
@given(st.text("ab1 \\|*_`~<>[]()!&;#:/", min_size=1, max_size=12).filter(str.strip))
def test_a_cell_stays_text(text):
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(writing.table([[writing.cell(text), "x"]]))
    )
    first, _ = [token for token in tokens if token.type == "inline"]
    assert [(child.type, child.content) for child in first.children] == [("text", text.strip())]


@pytest.mark.parametrize("unseen", "\u200b\xad\ufe0f\U000e0041")
@pytest.mark.parametrize("text", ["![a]{}(//x.test)", "<{}img src=x>", "{}# a", "1{}. a", "~{0}~a~{0}~", "&a{}mp;"])
def test_removing_an_invisible_character_makes_no_markup(extract, text, unseen):
    written = text.format(unseen)
    markdown = extract(f"{written}\n\na,b,c\n{written},2,3\n4,5,6\n", media_type="text/csv").markdown
    shown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    plain = html.escape(text.format(""))
    assert f"<p>{plain}</p>" in shown
    assert f"<td>{plain}</td>" in shown
