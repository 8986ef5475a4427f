"""PDF and Office conversion beside markitdown: quality, and CPU time.

    uv run --with "markitdown[pdf,docx,xlsx,pptx]" python benchmarks/documents.py [pdf] [office] [--alone]

Data, in ../shared/documents (see its SOURCES.md): PDFs of the ICDAR 2013 table competition with its cell grids;
documentation pages typeset in one and two columns, as DOCX and as RTF, with their source Markdown; Office and RTF
files from other projects' tests, with the text of their XML. The metrics are in document_scores.py. A score is the
mean over the files that have something to expect, and an exception counts as empty output.

The PDF layout rules were tuned on about two files in three. The rest, chosen by a hash of their names, are held out,
and both parts are shown. Time is the CPU time of this process and its workers, after one warming call of each format.
`--alone` leaves out markitdown, which takes most of the run.
"""

import argparse
import json
import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from statistics import mean

from costs import cpu_seconds
from document_scores import f1, order, read, recall, relations, words

import markfetch

Converter = Callable[[bytes, str], str]

DATA = Path(__file__).resolve().parents[2] / "shared" / "documents"
FORMATS = {"pdf": ("pdf",), "office": ("docx", "xlsx", "pptx", "rtf")}


def ours(data: bytes, suffix: str) -> str:
    return markfetch.extract(data, f"https://example.com/file{suffix}").markdown


def markitdown() -> Converter:
    from markitdown import MarkItDown

    peer = MarkItDown()
    return lambda data, suffix: str(peer.convert_stream(BytesIO(data), file_extension=suffix).markdown)


def held_out(path: Path) -> bool:
    return zlib.crc32(path.name.partition(".")[0].encode()) % 3 == 0


def scores(path: Path, markdown: str) -> Iterator[tuple[str, float]]:
    found = read(markdown)
    stem = path.with_name(path.name.partition(".")[0])
    if (grids := path.with_suffix(".tables.json")).exists():
        tables = [table["cells"] for table in json.loads(grids.read_bytes())]
        yield "ICDAR tables", f1(relations(tables), found.relations)
    elif (source := stem.with_suffix(".md")).exists():
        expected = read(source.read_text("utf-8"))
        if path.suffix == ".pdf":
            yield f"text, {path.suffixes[0][1]} column", order(expected.words, found.words)
        else:
            yield "word recall", recall(expected.words, found.words)
        yield "typeset headings", f1(expected.headings, found.headings)
        if expected.relations:
            yield "typeset tables", f1(expected.relations, found.relations)
    else:
        strings, plain = path.with_suffix(".text.json"), path.with_suffix(".txt")
        text = " ".join(json.loads(strings.read_bytes())) if strings.exists() else plain.read_text("utf-8")
        if wanted := words(text):
            yield "word recall", recall(wanted, found.words)


def measure(convert: Converter, paths: list[Path]) -> dict[str, float]:
    files = [path.read_bytes() for path in paths]
    convert(min(files, key=len), paths[0].suffix)
    started, passes = cpu_seconds(), 0
    # CPU time comes in ticks of 10 ms, so a quick set is repeated.
    while not passes or cpu_seconds() - started < 1:
        outputs, exceptions, passes = [], 0, passes + 1
        for path, data in zip(paths, files, strict=True):
            try:
                outputs.append(convert(data, path.suffix))
            except Exception:
                outputs.append("")
                exceptions += 1
    seconds = (cpu_seconds() - started) / passes
    found = defaultdict(list)
    for path, output in zip(paths, outputs, strict=True):
        for name, score in scores(path, output):
            found[name].append(score)
            if path.suffix == ".pdf":
                found[f"{name} ({'held out' if held_out(path) else 'tuned'})"].append(score)
    means = {f"{name}, {len(values)} files": mean(values) for name, values in sorted(found.items())}
    return means | {"exceptions": exceptions, "CPU seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="pdf|office", default=list(FORMATS))
    parser.add_argument("--alone", action="store_true")
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    converters: dict[str, Converter] = {"markfetch": ours} | ({} if arguments.alone else {"markitdown": markitdown()})
    for kind in (kind for part in arguments.parts for kind in FORMATS[part]):
        # markitdown's own PDFs have no expected result.
        paths = [
            path
            for path in sorted(arguments.data.glob(f"{kind}/*/*.{kind}"))
            if path.parts[-3:-1] != ("pdf", "markitdown")
        ]
        results = [measure(convert, paths) for convert in converters.values()]
        print(f"\n{f'{kind.upper()}, {len(paths)} files':46}", *(f"{name:>10}" for name in converters))
        for row in results[0]:
            print(f"{row:46}", *(f"{result[row]:10.{0 if row == 'exceptions' else 3}f}" for result in results))
        if len(results) > 1:
            print(f"{'times as fast':46} {results[1]['CPU seconds'] / results[0]['CPU seconds']:10.1f}")


if __name__ == "__main__":
    main()
