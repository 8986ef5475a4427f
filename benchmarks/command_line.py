"""The command line on one file and one URL, beside the command lines of trafilatura and markitdown.

    python benchmarks/command_line.py PAGES [--count 7]

PAGES is a folder of saved HTML, such as `pages` of the WCXB corpus (Murrough Foley, CC BY 4.0). The three must be
installed beside this Python. They take turns on a seeded sample of pages, each a new process, after one round that
warms the bytecode and file caches. A URL is on loopback, where each answer takes 200 ms; only markfetch asks for
robots.txt first, and trafilatura is left out because it refuses loopback. Figures are medians. One file is nearly all
imports, so a last row converts 100 in one command, which markitdown cannot.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from costs import Cost, cpu_seconds
from loopback import Pages, environment, sample_without_redirects, serving

LATENCY = 0.2
MANY = 100


class DistantPages(Pages):
    def do_GET(self) -> None:
        time.sleep(LATENCY)
        super().do_GET()


def run(environ: dict[str, str], name: str, *arguments: str | Path, stdin: Path | None = None) -> Cost | None:
    """None if it failed."""
    program = shutil.which(name, path=sysconfig.get_path("scripts")) or sys.exit(f"{name} is not installed.")
    cpu, started = cpu_seconds(), time.perf_counter()
    with stdin.open("rb") if stdin else nullcontext(subprocess.DEVNULL) as source:
        result = subprocess.run([program, *arguments], stdin=source, env=environ, capture_output=True, check=False)
    return None if result.returncode else Cost(time.perf_counter() - started, cpu_seconds() - cpu)


def cell(costs: tuple[Cost | None, ...]) -> str:
    if not (done := [cost for cost in costs if cost]):
        return "failed"
    seconds, cpu = map(statistics.median, zip(*done, strict=True))
    return f"{seconds:.2f} ({cpu:.2f})" + (f", {len(costs) - len(done)} failed" if None in costs else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--count", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(arguments.pages, DistantPages) as origin:
        environ = os.environ | environment(origin, folder)
        environ.pop("PYTHONDONTWRITEBYTECODE", None)

        def of_file(page: Path) -> list[Cost | None]:
            return [
                run(environ, "markfetch", "fetch", page),
                run(environ, "markitdown", page),
                run(environ, "trafilatura", "--markdown", "--links", "--with-metadata", stdin=page),
            ]

        def of_url(page: Path) -> list[Cost | None]:
            url = f"{origin}/{page.name}"
            return [run(environ, "markfetch", "fetch", url), run(environ, "markitdown", url)]

        print("| Seconds (CPU) | markfetch | markitdown | trafilatura |\n|---|---|---|---|")
        for name, convert in (("One file", of_file), ("One URL", of_url)):
            rounds = [convert(page) for page in sample_without_redirects(arguments.pages, arguments.count + 1)][1:]
            print(f"| {name} | {' | '.join(map(cell, zip(*rounds, strict=True)))} |", flush=True)
        (inputs := Path(folder, "in")).mkdir()
        files = [shutil.copy(page, inputs) for page in sample_without_redirects(arguments.pages, MANY)]
        ours = run(environ, "markfetch", "fetch", *files, "--output", Path(folder, "ours"))
        flags = ["--markdown", "--links", "--with-metadata", "--input-dir", str(inputs), "--output-dir"]
        theirs = run(environ, "trafilatura", *flags, Path(folder, "theirs"))
        print(f"| {len(files)} files | {cell((ours,))} | | {cell((theirs,))} |")


if __name__ == "__main__":
    main()
