import pytest

from document_files import cells, grid, lines, pdf, rule, shade, text

PROSE = [
    "The committee met in the spring to review all of",
    "the figures for the year and agreed that they were",
    "to be published in full with notes on how each of",
    "them had been gathered and checked by the staff.",
]
OTHER = [
    "A second meeting was held in the autumn when a",
    "new chair was chosen and the plans for next year",
    "were read out to the members who had come from",
    "every part of the country to hear about the work.",
]
ROWS = [["Item", "Count", "Price"], ["Green tea", "12", "1.50"], ["Cake", "3", "12.00"], ["Bread", "140", "0.80"]]
TABLE = "| Item | Count | Price |\n| --- | --- | --- |\n"
TABLE += "| Green tea | 12 | 1.50 |\n| Cake | 3 | 12.00 |\n| Bread | 140 | 0.80 |"


@pytest.fixture
def page(extract):
    return lambda *content, **options: extract(pdf("".join(content), **options)).markdown.removeprefix(
        "<!-- page 1 -->\n\n"
    )


def test_headings_get_levels_and_lines_become_paragraphs(page):
    found = page(
        text(72, 130, "Annual report", 20, "bold"),
        text(72, 160, "Meetings", 14, "bold"),
        lines(72, 180, PROSE),
        text(72, 245, "Autumn", font="bold"),
        lines(72, 262, OTHER),
    )
    assert found == f"# Annual report\n\n## Meetings\n\n{' '.join(PROSE)}\n\n### Autumn\n\n{' '.join(OTHER)}"


def test_two_columns_are_read_in_turn_and_are_no_table(page):
    rows = [text(x, 200 + 12 * index, side[index]) for index in range(4) for x, side in ((320, OTHER), (72, PROSE))]
    found = page(text(150, 150, "A title across both of the columns", 20), *rows)
    assert found == f"# A title across both of the columns\n\n{' '.join(PROSE)}\n\n{' '.join(OTHER)}"


def test_a_table_stays_inside_its_column(page):
    rules = "".join(rule(318, y, 540, y) for y in (190, 205, 253))
    found = page(lines(72, 200, PROSE), cells([320, 420, 490], 200, ROWS), rules, lines(320, 280, OTHER))
    assert found == f"{' '.join(PROSE)}\n\n{TABLE}\n\n{' '.join(OTHER)}"


@pytest.mark.parametrize(
    "drawing",
    [
        grid([70, 190, 290, 380], [189, 205, 221, 237, 253]),
        grid([70, 190, 290, 380], [189, 205, 253]),
        "".join(rule(70, y, 380, y) for y in (189, 205, 253)),
        "".join(rule(70, y, 380, y) for y in (205, 221, 237)),
        shade(70, 189, 310, 16) + shade(70, 221, 310, 16),
        "",
    ],
    ids=["grid", "no rules in the body", "three rules", "no outer rules", "stripes", "nothing"],
)
def test_a_table_is_the_same_however_it_is_drawn(page, drawing):
    found = page(lines(72, 130, PROSE), cells([72, 200, 300], 200, ROWS), drawing, lines(72, 290, OTHER))
    assert found == f"{' '.join(PROSE)}\n\n{TABLE}\n\n{' '.join(OTHER)}"


def test_a_wrapped_cell_stays_one_cell(page):
    rows = cells([72, 200], 200, [["Term", "Meaning"], ["Quorum", "The fewest who"]], step=18)
    rest = cells([72, 200], 247, [["Minutes", "The record"], ["Chair", "The leader"]], step=18)
    assert "| Quorum | The fewest who May vote |\n| Minutes |" in page(rows, text(200, 229, "May vote"), rest)


def test_a_title_over_columns_is_repeated_in_each(page):
    drawing = grid([70, 190, 380], [173, 189]) + grid([70, 190, 290, 380], [189, 205, 221, 237, 253])
    assert page(text(270, 184, "Stock"), cells([72, 200, 300], 200, ROWS), drawing).startswith("|  | Stock | Stock |\n")


def test_a_sideways_table_is_read_upright(page):
    assert page("q 0 1 -1 0 800 0 cm\n", cells([72, 200, 300], 200, ROWS), "Q") == TABLE


def test_the_labels_of_a_bar_chart_are_no_table(page):
    bars = [shade(100 + 60 * n, 400 - 30 * (n + 1), 30, 30 * (n + 1)) for n in range(5)]
    labels = [text(105 + 60 * n, 395 - 30 * (n + 1), str(n + 1)) + text(100 + 60 * n, 415, f"Q{n}") for n in range(5)]
    axis = [text(70, 395 - 30 * (n + 1), f"{n}0") for n in range(5)]
    found = page(*bars, *labels, *axis)
    assert "|" not in found
    assert "Q0 Q1 Q2 Q3 Q4" in found


def test_lists_nest(page):
    found = page(
        lines(72, 200, ["1. First", "2. Second"]), lines(90, 224, ["• Inner", "• Other"]), text(72, 248, "3. Third")
    )
    assert found == "1. First\n2. Second\n   - Inner\n   - Other\n3. Third"


def test_code_keeps_its_indentation(page):
    found = page(
        lines(72, 130, PROSE), text(72, 200, "def f(x):", font="mono"), text(96, 212, "return x*2", font="mono")
    )
    assert found.endswith("```\ndef f(x):\n    return x*2\n```")


def test_a_table_of_contents_has_an_entry_a_line(page):
    entries = [
        text(72, y, f"{name} {'. ' * 30}") + text(320, y, n) for y, name, n in ((200, "Start", "1"), (212, "End", "9"))
    ]
    assert page(*entries) == "Start … 1\n\nEnd … 9"


def test_a_hyphen_at_a_line_end_goes_only_if_it_is_not_the_words_own(page):
    found = page(
        lines(
            72,
            200,
            [
                "The committee is well-known to all of the com-",
                "mittee members and to others it is less well-",
                "known.",
            ],
        )
    )
    assert found == "The committee is well-known to all of the committee members and to others it is less well-known."


def test_text_stays_text(page):
    assert page(text(72, 200, "# not a <b>heading</b> or [link](x)")) == r"\# not a \<b>heading\</b> or [link\](x)"


def test_characters_that_liteparse_changes_are_restored(page):
    assert page(text(72, 200, "let x be small", font="astral")) == "let 𝑥 be small"
    assert page(text(72, 200, "one thing—another")) == "one thing—another"
    assert page(text(72, 200, "about 10"), text(111, 196, "6", 7), text(118, 200, "cells")) == "about 10⁶ cells"


@pytest.mark.parametrize(
    ("uri", "expected"), [("https://a.example/(x)", "[guide](https://a.example/%28x%29)"), ("javascript:x", "guide")]
)
def test_links(page, uri, expected):
    link = f"<< /Subtype /Link /Rect [107 588 135 602] /A << /S /URI /URI ({uri}) >> >>"
    assert page(text(72, 200, "See the guide now"), annotations=link) == f"See the {expected} now"


def test_running_headers_and_footers_go(extract):
    pages = [
        text(72, 40, "Society news") + text(72, 200, f"Story {name}.") + text(280, 760, f"Page {number + 10} of 40")
        for number, name in enumerate("ABC")
    ]
    assert extract(pdf(*pages)).markdown == "\n\n".join(
        f"<!-- page {n} -->\n\nStory {name}." for n, name in enumerate("ABC", 1)
    )


def test_text_that_only_looks_like_a_header_stays(extract):
    table = cells([72, 200, 300], 50, ROWS) + grid([70, 190, 290, 380], [39, 55, 71, 87, 103])
    assert extract(pdf(table, table, table)).markdown.count(TABLE) == 3
    totals = [lines(72, 200, PROSE) + text(72, 750, f"Total due: {amount}") for amount in (120, 75, 310)]
    assert extract(pdf(*totals)).markdown.count("Total due") == 3


def test_line_numbers_go_but_row_numbers_stay(page):
    numbers = lines(40, 200, [str(number) for number in range(1, 13)])
    assert page(numbers, lines(72, 200, PROSE * 3)).split() == " ".join(PROSE * 3).split()
    assert "| 12 | tea | 1.50 |" in page(numbers, cells([72, 200], 200, [["tea", "1.50"]] * 12, step=12))


def test_lists_side_by_side_are_no_table(page):
    assert page(lines(72, 200, ["• Black tea", "• Rye bread"]), lines(300, 200, ["• Plum jam", "• Fruit cake"])) == (
        "- Black tea\n- Rye bread\n- Plum jam\n- Fruit cake"
    )


def test_a_letter_is_restored_inside_its_word(page):
    assert page(text(72, 200, "take f(x) or g(xx) now", font="astral")) == "take f(𝑥) or g(𝑥𝑥) now"
