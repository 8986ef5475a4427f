"""Data tables as full grids that GFM can hold; layout tables as plain blocks."""

import re
from collections import Counter
from copy import deepcopy
from itertools import islice

from turbohtml import Element, Text

from markfetch_extractors.html.edits import BLOCKS, HEADINGS, first_text, is_all_of, is_empty, make, words_of

Grid = list[list[Element | None]]

_YES = re.compile(r"(?<![a-z])(?:check|checkmark|tick)(?![a-z])")
_NO = re.compile(r"(?<![a-z])(?:cross|xmark|times|close|x-mark|x-circle|(?:lucide|icon|bi)-x)(?![a-z])")
_LONGEST_REPEATED = 200
_LONGEST_DATA_CELL = 1000
_MOST_SLOTS_A_CELL = 10
"""Past this, filling in a grid would cost more than the table is worth, so it is written row by row."""


def name_icons(body: Element) -> None:
    """A cell that holds only a tick or a cross must not come out empty. Call while drawings are in the tree."""
    seen = Counter[Element | None]()
    for icon in body.select("td svg, td i:empty, td span:empty"):
        seen[cell := icon.closest("td")] += 1
        if cell is None or seen[cell] > 3 or not is_all_of(cell, icon):
            continue
        names = (
            f"{icon.attr('class')} {icon.attr('data-icon')} {icon.inner_html[:200] if icon.find('use') else ''}".lower()
        )
        label = icon.attr("aria-label") or words_of(icon.find("title") or Text(""))
        label = label[:40] or ("✓" if _YES.search(names) else "✗" if _NO.search(names) else "")
        if label and icon.closest("a, button") is None:
            icon.replace_with(Text(label))


def normalise(root: Element) -> None:
    for table in reversed(root.select("table")):
        rows = [_children(row, "td", "th") for row in _rows(table)]
        for caption in _children(table, "caption"):
            caption.tag = "div"
            table.insert_before(caption)
        headed = any(cell.tag == "th" for cells in rows for cell in cells) or bool(_children(table, "thead"))
        grid = None if _is_layout(table, rows, headed) else _grid(rows)
        if not grid or len(grid[0]) < 2:
            _unwrap(table, rows)
        elif any("\n" in pre.text for pre in table.select("pre")):
            _write_records(table, grid)
        else:
            _write_grid(table, grid)


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element) and child.tag in tags]


def _rows(table: Element) -> list[Element]:
    groups = sorted(_children(table, "thead", "tbody", "tfoot", "tr"), key=lambda group: group.tag == "tfoot")
    return [row for group in groups for row in ([group] if group.tag == "tr" else _children(group, "tr"))]


def _is_layout(table: Element, rows: list[list[Element]], headed: bool) -> bool:
    # Streamed chunks and earlier edits can leave text outside the cells, where a grid would lose it.
    if len("".join(table.text.split())) != len("".join("".join(cell.text for row in rows for cell in row).split())):
        return True
    if headed:
        return table.select_one(":scope table th, h1") is not None
    if table.attr("role") in ("presentation", "none") or sum(len(cells) > 1 for cells in rows) < 2:
        return True
    if table.find(["table", "h1", "h2", "blockquote", "hr", "form"]) is not None:
        return True
    return any(_holds_prose(cell) for cells in rows for cell in cells)


def _holds_prose(cell: Element) -> bool:
    if len(cell.text) < _LONGEST_REPEATED:
        return False
    size = len(words_of(cell))
    return size > _LONGEST_DATA_CELL or (
        size > _LONGEST_REPEATED and len(cell.find_all(["p", "div", "br"], limit=4)) == 4
    )


def _span(cell: Element, name: str, most: int) -> int:
    value = (cell.attr(name) or "").strip()[:9]
    if not value.isdecimal():
        return 1
    return min(int(value) or (most if name == "rowspan" else 1), most)


def _grid(rows: list[list[Element]]) -> Grid | None:
    """Each slot's cell, without the rows and columns in which no text begins."""
    budget = 5000 + _MOST_SLOTS_A_CELL * sum(map(len, rows))
    slots: list[dict[int, Element]] = [{} for _ in rows]
    filled_rows, filled_columns = set(), set()
    widest = sum(map(len, rows))
    for top, cells in enumerate(rows):
        left = 0
        for cell in cells:
            while left in slots[top]:
                left += 1
            height, width = _span(cell, "rowspan", len(rows) - top), _span(cell, "colspan", min(widest, 1000))
            if height > 1 and isinstance(row := cell.parent, Element) and row.closest("thead") is not None:
                height = min(height, 1 + sum(isinstance(each, Element) for each in islice(row.next_siblings, 20)))
            if (budget := budget - height * width) < 0:
                return None
            for below in slots[top : top + height]:
                for column in range(left, left + width):
                    below.setdefault(column, cell)
            if not is_empty(cell):
                filled_rows.add(top)
                filled_columns.add(left)
            left += width
    if len(filled_rows) * len(filled_columns) > 5000 + _MOST_SLOTS_A_CELL * widest:
        return None
    columns = sorted(filled_columns)
    return [[slots[top].get(column) for column in columns] for top in sorted(filled_rows)]


def _unwrap(table: Element, rows: list[list[Element]]) -> None:
    for cells in rows:
        one_line = all(cell.select_one(f"{BLOCKS}, br") is None for cell in cells)
        for cell in cells:
            cell.tag = "span" if one_line else "div"
            cell.append(Text(" "))
    for part in (table, *_rows(table), *_children(table, "thead", "tbody", "tfoot", "colgroup")):
        part.tag = "div"


def _is_header(row: list[Element | None]) -> bool:
    cells = [cell for cell in row if cell is not None and not is_empty(cell)]
    return all(cell.tag == "th" or cell.matches("thead > tr > *") for cell in cells)


def _is_bold(row: list[Element | None]) -> bool:
    return all(
        cell is None or words_of(cell) == " ".join(words_of(bold) for bold in cell.select(f"b, strong, {HEADINGS}"))
        for cell in row
    )


def _split_header(grid: Grid) -> tuple[Grid, Grid]:
    if not (_is_header(grid[0]) or _is_bold(grid[0])):
        first = [cell for cell in grid[0] if cell is not None]
        # A corner cell is often a td among the headers.
        return (grid[:1], grid[1:]) if all(cell.tag == "th" for cell in first[1:]) and first[1:] else ([], grid)
    depth = 1
    # A header that spans columns has its parts named in the row below.
    while depth < min(len(grid) - 1, 4) and _is_header(grid[depth]) and _has_span(grid[depth - 1]):
        depth += 1
    return grid[:depth], grid[depth:]


def _has_span(row: list[Element | None]) -> bool:
    return len(set(row)) < len(row)


def _write_records(table: Element, grid: Grid) -> None:
    """No cell of a GFM table can hold lines of code, so each cell becomes a block under its column's name."""
    header, body = _split_header(grid) if len(grid) > 1 else ([], grid)
    columns = [dict.fromkeys(row[column] for row in header) for column in range(len(grid[0]))]
    names = [" ".join(words_of(cell) for cell in cells if cell is not None) for cells in columns]
    unused = any(all(cell is None or is_empty(cell) for cell in cells) for cells in zip(*body, strict=True))
    has_code = any(cell and cell.find("pre") for cells in columns for cell in cells)
    if unused or has_code or any(len(name) > _LONGEST_REPEATED for name in names):
        names, body = [""] * len(names), grid
    table.clear()
    table.tag = "div"
    seen = set()
    for row in body:
        for name, cell in zip(names, row, strict=True):
            if cell is not None and cell not in seen and not is_empty(cell):
                seen.add(cell)
                cell.tag = "div"
                if name:
                    cell.insert(0, Text(" "))
                    cell.insert(0, make("strong", f"{name}:"))
                table.append(cell)


def _write_grid(table: Element, grid: Grid) -> None:
    if len(grid) > 2 and len(set(grid[0])) == 1 and (title := grid[0][0]) is not None:
        title.tag = "div"
        table.insert_before(title)
        grid = grid[1:]
    header, body = _split_header(grid)
    for each in {cell for row in grid for cell in row if cell is not None}:
        _flatten(each)
    table.clear()
    used: set[Element] = set()

    def fill(slot: Element, cell: Element | None) -> Element:
        if cell is not None and cell not in used:
            used.add(cell)
            cell.tag = "span"
            slot.append(cell)
        elif cell is not None and len(text := words_of(cell)) > _LONGEST_REPEATED:
            slot.append(Text(f"{text[:40]}…"))
        elif cell is not None:
            slot.append(deepcopy(cell) if len(cell.html) < 5 * _LONGEST_REPEATED else Text(text))
        return slot

    table.append(line := Element("tr"))
    for column in range(len(grid[0])):
        line.append(slot := Element("th"))
        for cell in dict.fromkeys(row[column] for row in header):
            fill(slot, cell).append(Text(" "))
    line.strip_tags("b, strong")
    for row in body:
        table.append(line := Element("tr"))
        source = next((cell.parent for cell in row if cell is not None and cell not in used), None)
        if isinstance(source, Element) and (name := source.attr("id")):
            line.attrs["id"] = name
        # A cell across the whole table is a divider, which says no more for being repeated.
        for cell in row if len(set(row)) > 1 else [row[0], *[None] * (len(row) - 1)]:
            line.append(slot := Element("td"))
            fill(slot, cell)


def _flatten(cell: Element) -> None:
    """Leave only inline content, with one line break between what were blocks."""
    blocks = cell.select(f"{BLOCKS}, br, td, th, thead, tbody, tfoot, menu")
    if not blocks:
        return
    for items in cell.select("ul, ol"):
        start = items.attr("start") or ""
        for number, item in enumerate(_children(items, "li"), int(start[:9]) if start.isdecimal() else 1):
            first = first_text(item)
            if first is not None:
                holder = (
                    first.parent.closest("a, code, b, strong, em, i") if isinstance(first.parent, Element) else None
                )
                start_of_item = holder if holder is not None and item in holder.ancestors else first
                start_of_item.insert_before(Text(f"{number}. " if items.tag == "ol" else "- "))
    for block in blocks:
        if block.tag in ("td", "th"):
            block.append(Text(" "))
        elif block.tag != "br":
            block.insert_before(Element("br"))
            block.insert_after(Element("br"))
        if block.tag != "br":
            block.tag = "span"
    last_break, line_has_text = None, False
    for node in list(cell.descendants):
        if isinstance(node, Element) and node.tag == "br":
            if line_has_text:
                last_break, line_has_text = node, False
            else:
                node.extract()
        elif isinstance(node, Text):
            if not line_has_text:
                node.data = node.data.lstrip()
            if node.data.strip():
                last_break, line_has_text = None, True
        elif isinstance(node, Element) and node.tag == "img":
            last_break, line_has_text = None, True
    if last_break is not None:
        last_break.extract()
