"""The options that say where pages go, shared by `fetch` and `crawl`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import click

from markfetch.doors.cli.common import rate_option
from markfetch.doors.cli.saving import Destination, open_destination

# These do not change what a page says. Headers are among them so that no trace of a secret is written.
_NOT_CONTENT = {"timeout", "respect_robots", "headers", "max_pages", "max_depth", "max_seconds"}

ONE_PAGE = (".md", ".markdown", ".txt")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of Markdown.")

_OPTIONS = (
    click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        help="A folder or a .jsonl file; for one page, a .md file too.",
    ),
    click.option("--overwrite", is_flag=True, help="Fetch again what an earlier run has saved."),
    click.option("--frontmatter/--no-frontmatter", default=True, help="Begin each page with YAML.  [default: yes]"),
    json_option,
    rate_option,
    click.option("--explain", is_flag=True, help="Show which plugins ran, why, and for how long."),
)


def output_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@dataclass(frozen=True)
class Output:
    output: Path | None
    overwrite: bool
    frontmatter: bool
    as_json: bool
    explain: bool

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> Self:
        """Removes its own options from `given`."""
        values = {name: given.pop(name) for name in cls.__dataclass_fields__}
        path = values["output"]
        if path == Path("-"):
            values["output"] = None
        elif (
            path and path.suffix.lower() not in (".jsonl", ".ndjson") and (values["as_json"] or path.suffix == ".json")
        ):
            raise click.UsageError("To save JSON Lines, give --output a name that ends in .jsonl.")
        return cls(**values)

    def destination(self, given: Mapping[str, object]) -> Destination | None:
        if self.output is None:
            return None
        if self.output.suffix.lower() in ONE_PAGE and not self.output.is_dir():
            raise click.UsageError(f"{self.output} can hold one page. Name a folder, or a file that ends in .jsonl.")
        options = {name: value for name, value in given.items() if value is not None and name not in _NOT_CONTENT}
        return open_destination(self.output, options, overwrite=self.overwrite, frontmatter=self.frontmatter)
