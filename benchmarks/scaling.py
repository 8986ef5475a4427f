"""Whether the time and memory of HTML extraction grow in step with the page.

    python benchmarks/scaling.py [--only NAME] [--whole-page]

Each shape of page is generated here at two sizes, the second ten times the first: an ordinary article at 1 MB and
10 MB, and shapes that are hard on one step, such as 50,000 nested elements or a table with huge spans. Each page is
extracted once by `markfetch.extract` in a new process, after a warm-up. Time is CPU time. Memory is the growth of the
process's peak resident size, which needs a POSIX system. A growth near 10 is linear, and one near 100 is quadratic.
The exit status is 1 if a page fell to another extractor or its time grew more than 30-fold.
"""

import argparse
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import markfetch

SENTENCE = "The survey measured the depth of the river at each bridge, and found it lower than the year before. "
SECTION = (
    f'<h2 id="part-{{0}}">Part {{0}}</h2><p>{SENTENCE * 4}<a href="/notes/{{0}}?utm_source=page">Notes on {{0}}</a></p>'
    f"<ul><li><b>Depth:</b> {{0}} cm</li><li>{SENTENCE}</li></ul>"
    '<pre><code class="language-python"><span class="k">def</span> depth_{0}():\n    return {0}</code></pre>'
    "<table><tr><th>Bridge</th><th>Depth</th></tr><tr><td>No. {0}</td><td>{0} cm</td></tr></table>"
    '<div style="display:none">Unseen.</div>'
)
MOST_GROWTH = 30


def repeat(template: str, count: int) -> str:
    return "".join(template.format(number) for number in range(count))


# The larger size, and what makes a body of that size.
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "article": (10_500, lambda count: repeat(SECTION, count)),
    "nested elements": (50_000, lambda count: f"<div><span>{SENTENCE}" * (count // 2)),
    "nested lists": (50_000, lambda count: "<ul><li>item" * (count // 2)),
    "nested tables": (50_000, lambda count: "<table><tr><th>name<td>value" * (count // 4)),
    "nested hidden": (50_000, lambda count: '<div class="panel" hidden>text' * count),
    "huge spans": (20_000, lambda count: "<table>" + '<tr><th colspan="1000" rowspan="65534">a<td>b' * count),
    "ragged table": (20_000, lambda count: "<table><tr>" + "<th>name" * count + "<tr><td>a<td>b" * count),
    "long table": (30_000, lambda count: "<table><tr><th>a<th>b<th>c" + repeat("<tr><td>{0}<td>x<td>y", count)),
    "one paragraph": (50_000, lambda count: "<p>" + "<b>a.</b>b <span>c</span><br>[$d <i>é</i> \\( " * count),
    "highlighted code": (50_000, lambda count: "<pre>" + repeat('<div><span class="ln">{0}</span>x = 1</div>', count)),
    "footnotes": (
        10_000,
        lambda count: (
            repeat('<p>A claim.<sup><a href="#n{0}">{0}</a></sup></p>', count)
            + "<ol>"
            + repeat('<li id="n{0}">Its source.</li>', count)
        ),
    ),
    "empty anchors": (50_000, lambda count: repeat('<a id="a{0}"></a>', count)),
    "images": (
        20_000,
        lambda count: repeat('<img src="/{0}.png" alt="View {0}"><noscript><img src="/{0}.png"></noscript>', count),
    ),
    "tabs": (
        10_000,
        lambda count: (
            repeat('<button role="tab" aria-controls="p{0}">Tab {0}</button>', count)
            + repeat('<div role="tabpanel" id="p{0}" hidden>Panel {0}</div>', count)
        ),
    ),
}


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(name: str, count: int, whole_page: bool) -> tuple[float, float, float, str]:
    """The page's megabytes, CPU seconds, megabytes of memory, and the extractor that answered."""
    start = f"<!doctype html><title>Survey</title><main><h1>Survey</h1><p>{SENTENCE * 3}</p>"
    page = (start + SHAPES[name][1](count)).encode()
    markfetch.extract(start + SECTION.format(0))
    memory, started = peak_megabytes(), time.process_time()
    document = markfetch.extract(page, url="https://example.com/", extract_main=not whole_page)
    return len(page) / 1e6, time.process_time() - started, peak_megabytes() - memory, document.extraction_method


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=SHAPES, action="append")
    parser.add_argument("--whole-page", action="store_true", help="leave out content selection")
    arguments = parser.parse_args()
    print("| Page | Size, MB | CPU, s | Memory, MB | Growth in time |\n| --- | --- | --- | --- | --- |")
    failed = False
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in arguments.only or SHAPES:
            counts = (SHAPES[name][0] // 10, SHAPES[name][0])
            small, large = (pool.submit(measure, name, count, arguments.whole_page).result() for count in counts)
            growth = large[1] / small[1]
            others = {small[3], large[3]} - {"native"}
            failed |= growth > MOST_GROWTH or bool(others)
            print(
                f"| {name} | {small[0]:.2f}, {large[0]:.1f} | {small[1]:.2f}, {large[1]:.2f} "
                f"| {small[2]:.0f}, {large[2]:.0f} | {growth:.1f}{''.join(f' (by {each})' for each in others)} |",
                flush=True,
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
