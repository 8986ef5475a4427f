"""What a command tells the person on standard error: progress, failures, and `--explain`."""

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import click

from markfetch.document import Attempt
from markfetch.doors.cli.sources import shown
from markfetch.errors import MarkfetchError

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_WHY = {
    ("fetch", "declined"): "not a page that it handles",
    ("detect_block", "declined"): "no bot wall",
    ("detect_block", "used"): "found a bot wall",
    ("extract", "declined"): "not a format that it reads",
    ("extract", "thin"): "too little of the page's text",
    ("postprocess", "declined"): "nothing to change",
    ("postprocess", "used"): "runs on every document",
}


def say(text: str) -> None:
    """Addresses and messages come from outside, so they are not allowed to steer the terminal."""
    click.echo(_CONTROLS.sub(" ", text), file=sys.stderr)


def explain(source: str, attempts: Sequence[Attempt]) -> None:
    lines = [f"{shown(source)}\n  {'HOOK':<13} {'PLUGIN':<14} {'OUTCOME':<9} {'MS':>8}  WHY"]
    for each in attempts:
        why = each.detail or _WHY.get((each.hook, each.outcome), "the first in order with a good result")
        lines.append(f"  {each.hook:<13} {each.plugin:<14} {each.outcome:<9} {each.seconds * 1000:>8.1f}  {why}")
    say("\n".join(lines))


class Report:
    """A progress bar if standard error is a terminal, and a last line that counts what happened."""

    def __init__(self, total: int, *, skipped: int = 0, bar: bool = True, resumable: bool = False) -> None:
        self.succeeded = self.failed = 0
        self._total = total
        self._skipped = skipped
        self._resumable = resumable
        self._bar = _progress_bar() if bar and sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.add_task("", total=self._total, completed=self._skipped)
            self._bar.start()
        return self

    def __exit__(self, kind: object, *_exception: object) -> None:
        if self._bar:
            self._bar.stop()
        if self._resumable:
            counts = {"saved": self.succeeded, "already there": self._skipped, "failed": self.failed}
            summary = ", ".join(f"{count} {name}" for name, count in counts.items() if count or name == "saved")
            if kind or self.failed:
                summary += f". Run the same command to {'go on' if kind else 'try the failures again'}"
            elif self._skipped:
                summary += ". Pass --overwrite to fetch everything again"
            say(f"{summary}.")

    def skip(self) -> None:
        self._skipped += 1
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])

    def count(self, source: str, error: MarkfetchError | None, total: int | None = None) -> None:
        if error:
            self.failed += 1
            say(f"markfetch: {shown(source)}: {error}")
        else:
            self.succeeded += 1
        if self._bar:
            self._bar.update(self._bar.task_ids[0], advance=1, total=total)


def warn_of_pace(rate: int, pages: int, site: str) -> bool:
    if slow := bool(rate) and pages > 3 * rate:
        say(
            f"{pages} pages of {site} take about {pages // rate - 1} minutes at {rate} requests a minute."
            " If the site can take more, run this again with a higher --rate-limit."
        )
    return slow


def _progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
