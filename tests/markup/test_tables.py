def rows(markdown):
    return [line for line in markdown.splitlines() if not line.startswith("| ---")]


def test_spans_are_filled_in_and_row_headers_kept(md):
    html = """<table><caption>Depths</caption>
    <thead><tr><th rowspan=2>River<th colspan=2>Depth<tr><th>Low<th>High</thead>
    <tr><th rowspan=2>Wye<td>1<td>2<tr><td colspan=2>dry<tr><td colspan=3>Canals<tr><th>Kennet<td><td>4</table>"""
    assert rows(md(html)) == [
        "Depths",
        "",
        "| River | Depth Low | Depth High |",
        "| Wye | 1 | 2 |",
        "| Wye | dry | dry |",
        "| Canals |  |  |",
        "| Kennet |  | 4 |",
    ]


def test_a_first_row_of_data_is_not_made_a_header(md):
    assert rows(md("<table><tr><th>Weight<td>2 kg<tr><th>Colour<td>Red</table>")) == [
        "|  |  |",
        "| Weight | 2 kg |",
        "| Colour | Red |",
    ]


def test_blocks_in_a_cell_become_lines(md):
    html = "<table><tr><th>A<th>B<tr><td><p>x|y</p> <p>z</p><td><ol><li><b>one</b><li>two</ol><pre>a|b</pre></table>"
    assert rows(md(html))[1] == r"| x\|y<br>z | 1. **one**<br>2. two<br>`a\|b` |"


def test_lines_of_code_in_a_cell_stay_exact(md):
    html = "<table><tr><th>Task<th>Code<tr><td>Loop<td><pre>for x:\n  y</pre></table>"
    assert md(html) == "**Task:** Loop\n\n**Code:**\n\n```\nfor x:\n  y\n```"


def test_a_layout_table_is_unwrapped_around_a_data_table(md):
    html = "<table><tr><td>Menu<td><h2>Title</h2><table><tr><th>A<th>B<tr><td>1<td>2</table><tr><td>x<td>y</table>"
    assert rows(md(html)) == ["Menu", "", "## Title", "", "| A | B |", "| 1 | 2 |", "", "x y"]


def test_icons_in_cells_keep_their_meaning(md):
    html = """<table><tr><th>Plan<th>Backups<tr><td>Free<td><i class="fa fa-times"></i>
    <tr><td>Pro<td><svg class="icon-check"></svg><tr><td>Team<td><svg aria-label="Daily"></svg></table>"""
    assert rows(md(html))[1:] == ["| Free | ✗ |", "| Pro | ✓ |", "| Team | Daily |"]


def test_a_table_of_aria_roles(md):
    row = '<div role="row"><span role="{0}">{1}</span><span role="{0}">{2}</span></div>'
    html = f'<div role="table">{row.format("columnheader", "A", "B")}{row.format("cell", 1, 2)}</div>'
    assert rows(md(html)) == ["| A | B |", "| 1 | 2 |"]


def test_the_footer_comes_last_and_empty_columns_go(md):
    html = "<table><thead><tr><th>A<th><th>B<tfoot><tr><td>Sum<td><td>3<tbody><tr><td>x<td> <td>3</table>"
    assert rows(md(html)) == ["| A | B |", "| x | 3 |", "| Sum | 3 |"]


def test_huge_spans_keep_their_text_and_do_not_swell(md):
    html = "<table>" + '<tr><th colspan="1000" rowspan="65534">name<td>value' * 300
    markdown = md(html)
    assert markdown.count("value") == 300
    assert len(markdown) < len(html)
