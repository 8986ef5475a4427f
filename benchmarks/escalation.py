"""How often a real page would start a browser, or be taken for a bot wall, and what the two tests cost.

Method: each page is given to wall detection, the default extractors and the shell test as a bare HTTP 200. Some were
saved without their scripts, and could never start a browser, so a script tag is added to every page. A page has
real content if its label holds at least 50 words of text, or names snippets that must be found. The marker test is
the specification's rule: an app's mount point or state variable anywhere in the HTML. Costs are CPU time.

Data: the wcxb, multilingual and chinese sets in ../shared/corpus, or in FOLDER. The shell and wall rules
were checked against these same pages while they were written.

    python benchmarks/escalation.py [FOLDER]
"""

import re
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from corpus import DATA, labelled_pages

from markfetch import Request, Response, Settings
from markfetch.document import count_words
from markfetch.host import Host
from markfetch.pipeline.shells import is_shell
from markfetch_browsers.walls import detect_block

SETS = ("wcxb", "multilingual", "chinese")
MARKER = re.compile(rb"""id=["']?(?:root|app|__next|__nuxt)["' >]|__NEXT_DATA__|__NUXT__|ng-app|data-reactroot""")


def main(corpus: Path) -> None:
    host = Host(Settings(environ={}))
    counts: Counter[str] = Counter()
    costs: list[float] = []
    for name in SETS:
        for label, page in labelled_pages(corpus / f"{name}.tar.xz"):
            if count_words(label.get("text") or "") < 50 and not ("text" not in label and label.get("with")):
                continue
            body = page + b"<script src=app.js></script>"
            response = Response(label["url"] or "", body, headers={"content-type": "text/html"})
            document = host.convert(response, Request(""))
            started = time.process_time()
            wall = detect_block(response)
            shell = is_shell(response, document, host.settings.extract.min_content_chars)
            costs.append(1000 * (time.process_time() - started))
            counts.update(wall=bool(wall), shell=shell, browser=bool(wall or shell), marker=bool(MARKER.search(body)))
            if wall or shell:
                print(f"{name}/{label['id']}: {wall or 'shell'}, {document.word_count} words", file=sys.stderr)
    print(f"{len(costs)} pages with real content")
    for key, title in (("wall", "taken for a wall"), ("browser", "start a browser"), ("marker", "by a marker alone")):
        print(f"{title:20}{counts[key]:5}  {counts[key] / len(costs):.2%}")
    median, p90 = statistics.median(costs), statistics.quantiles(costs, n=10)[-1]
    print(f"both tests, ms a page: median {median:.3f}, 90th percentile {p90:.3f}, mean {statistics.mean(costs):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DATA)
