"""Time and memory for a PDF of 100 pages and one of 1,000.

    python benchmarks/documents_scale.py [--data FOLDER]

Each file repeats the same 100 pages, taken in turn from the ICDAR 2013 and typeset PDFs in ../shared/documents.
Each is converted by a fresh host, after one small file has started its worker. Time is the CPU time of this process
and the worker; memory is the worker's largest resident size, sampled every 10 ms.
"""

import argparse
import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path

import psutil
import pypdfium2
from costs import cpu_seconds

from documents import DATA
from markfetch import Markfetch, Settings


def repeated(sources: list[Path], count: int) -> bytes:
    hundred, whole, out = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument.new(), BytesIO()
    for path in sources:
        source = pypdfium2.PdfDocument(path)
        hundred.import_pages(source, list(range(min(len(source), 100 - len(hundred)))))
        if len(hundred) == 100:
            break
    whole.import_pages(hundred, list(islice(cycle(range(100)), count)))
    whole.save(out)
    return out.getvalue()


def measure(data: bytes, small: bytes) -> str:
    web = Markfetch(Settings(extract={"timeout": 120}))
    web.extract(small)
    [worker] = psutil.Process().children()
    idle = peak = worker.memory_info().rss
    started = cpu_seconds()
    with ThreadPoolExecutor(1) as pool:
        conversion = pool.submit(web.extract, data)
        while not conversion.done():
            try:
                peak = max(peak, worker.memory_info().rss)
            except psutil.NoSuchProcess:  # A worker is replaced after a long job.
                break
            time.sleep(0.01)
        pages = conversion.result().page_count or 0
    seconds = cpu_seconds() - started
    asyncio.run(web.aclose())
    times = f"{seconds:12.2f} {1000 * seconds / pages:10.1f}"
    return f"{pages:6} {len(data) / 1e6:8.1f} {times} {idle / 1e6:8.0f} {peak / 1e6:8.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    folder = parser.parse_args().data / "pdf"
    pairs = zip(sorted(folder.glob("icdar2013/*.pdf")), sorted(folder.glob("typeset/*.pdf")), strict=False)
    sources = [path for pair in pairs for path in pair]
    print(" pages  file MB  CPU seconds  ms a page  idle MB  peak MB")
    for count in (100, 1000):
        print(measure(repeated(sources, count), repeated(sources, 1)))


if __name__ == "__main__":
    main()
