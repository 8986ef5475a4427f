"""Writes pages to a folder of Markdown files or to JSON Lines, so that an interrupted run can go on."""

import json
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

from markfetch.document import Document
from markfetch.doors.cli.file_names import file_name, folded, is_safe
from markfetch.doors.cli.sources import local_path, shown
from markfetch.errors import InvalidRequestError, MarkfetchError, UnavailableError
from markfetch.reply import Reply

FORMAT = 1
JOURNAL = ".markfetch.jsonl"
_LINE_START = b'{"markfetch": '

Record = dict[str, Any]


def as_markdown(document: Document, frontmatter: bool = True) -> str:
    text = str(Reply(document.fields(), document.markdown)) if frontmatter else document.markdown
    return text if text.endswith("\n") else f"{text}\n"


def as_record(source: str, outcome: Document | MarkfetchError) -> Record:
    if isinstance(outcome, MarkfetchError):
        fields = {**Reply.of_error(outcome).fields, "hint": outcome.hint}
    else:
        fields = outcome.fields()
    record: Record = {"markfetch": FORMAT, "source": shown(source)}
    record |= {key: value for key, value in fields.items() if value not in (None, "") and key not in record}
    return record if isinstance(outcome, MarkfetchError) else record | {"markdown": outcome.markdown}


def as_line(record: Record) -> bytes:
    # Some readers of JSON Lines also split at these, which JSON itself leaves unescaped.
    text = json.dumps(record, ensure_ascii=False)
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return f"{text}\n".encode(errors="replace")


class Destination(ABC):
    """`saved` holds the records of the sources that an earlier run with the same options has finished."""

    def __init__(self, path: Path, options: Mapping[str, object]) -> None:
        self.path = path
        self.saved: dict[str, Record] = {}
        self._options = sha256(ascii(sorted(options.items())).encode()).hexdigest()[:8]
        self._file: BinaryIO | None = None

    @abstractmethod
    def add(self, source: str, outcome: Document | MarkfetchError, crawl: Record | None = None) -> None:
        """`crawl` is what a resumed crawl needs to know of the page."""

    def has(self, source: str) -> bool:
        return source in self.saved

    def close(self) -> None:
        if self._file:
            with writing(self.path):
                self._file.close()

    def _append(self, file: Path, record: Record, crawl: Record | None) -> None:
        if self._file is None:
            file.parent.mkdir(parents=True, exist_ok=True)
            self._file = file.open("ab")
        self._file.write(as_line(record | {"options": self._options} | ({"crawl": crawl} if crawl else {})))
        self._file.flush()


class Folder(Destination):
    def __init__(self, path: Path, options: Mapping[str, object], overwrite: bool, frontmatter: bool) -> None:
        super().__init__(path, {**options, "frontmatter": frontmatter})
        self._frontmatter = frontmatter
        if path.is_file():
            raise InvalidRequestError(f"{path} is a file.", "Name a folder, or a file that ends in .jsonl.")
        records = {record["source"]: record for record, _ in _records(path / JOURNAL)}
        # The journal may have come with the folder from anyone.
        self._names = {source: each["file"] for source, each in records.items() if is_safe(str(each.get("file")))}
        self._different: set[str] = set()
        self._taken = set(map(folded, self._names.values()))
        for source, name in self._names.items():
            if overwrite or not (path / name).is_file() or _draft(path / name).exists():
                continue
            if records[source].get("options") == self._options:
                self.saved[source] = records[source]
            else:
                self._different.add(source)
        _drop_cut_line(path / JOURNAL)

    def has(self, source: str) -> bool:
        if source in self._different:
            raise InvalidRequestError(
                f"{self.path / self._names[source]} was written with other options.",
                "Name another folder, or pass --overwrite.",
            )
        # A local file may have been edited since, and costs nobody a request.
        return source in self.saved and source != "-" and not local_path(source)

    def add(self, source: str, outcome: Document | MarkfetchError, crawl: Record | None = None) -> None:
        if isinstance(outcome, MarkfetchError):
            return
        with writing(self.path):
            if (name := self._names.get(source)) is None:
                name = file_name(source)
                # A file that we did not write is never replaced.
                if folded(name) in self._taken or (self.path / name).exists():
                    name = file_name(source, distinct=True)
                self._names[source] = name
                self._taken.add(folded(name))
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            # In this order, a kill at any point leaves the page either whole or known to be unfinished.
            _draft(file).write_bytes(as_markdown(outcome, self._frontmatter).encode(errors="replace"))
            self._append(self.path / JOURNAL, {"markfetch": FORMAT, "source": source, "file": name}, crawl)
            _draft(file).replace(file)


class Lines(Destination):
    def __init__(self, path: Path, options: Mapping[str, object], overwrite: bool) -> None:
        super().__init__(path, options)
        self._emptied = not overwrite
        failures = False
        for record, _ in () if overwrite else _records(path):
            if record.get("options") != self._options:
                raise InvalidRequestError(
                    f"{path} was written with other options.", "Name another file, or pass --overwrite."
                )
            if record.pop("markdown", None) is None:
                failures = True
            else:
                self.saved[record["source"]] = record
        if failures:  # They are tried again, and each source has one line.
            with _draft(path).open("wb") as draft:
                draft.writelines(line for record, line in _records(path) if "markdown" in record)
            _draft(path).replace(path)
        elif not overwrite:
            _drop_cut_line(path)

    def add(self, source: str, outcome: Document | MarkfetchError, crawl: Record | None = None) -> None:
        with writing(self.path):
            if not self._emptied:
                self.path.unlink(missing_ok=True)
                self._emptied = True
            self._append(self.path, as_record(source, outcome), crawl)


def open_destination(path: Path, options: Mapping[str, object], *, overwrite: bool, frontmatter: bool) -> Destination:
    with writing(path):
        if path.suffix.lower() in (".jsonl", ".ndjson"):
            return Lines(path, options, overwrite)
        return Folder(path, options, overwrite, frontmatter)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnavailableError(f"Cannot write {error.filename or path}: {error.strerror}.") from None


def save_page(path: Path, data: bytes) -> None:
    """A full disk or a kill leaves the file that was there."""
    with writing(path):
        file = path.resolve()
        try:
            _draft(file).write_bytes(data)
            if file.exists():
                shutil.copymode(file, _draft(file))
            _draft(file).replace(file)
        except OSError as error:
            error.filename = path
            raise
        finally:
            _draft(file).unlink(missing_ok=True)


def _draft(file: Path) -> Path:
    return file.with_name(f".{file.name}.part")


def _records(path: Path) -> Iterator[tuple[Record, bytes]]:
    """The whole lines of a file that we wrote."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip() or _is_cut(line):
                continue
            try:
                record = json.loads(line)
                version, _ = int(record["markfetch"]), record["source"] + ""
            except (ValueError, KeyError, TypeError):
                raise InvalidRequestError(
                    f"Line {number} of {path} was not written by markfetch.", "Name another place, or remove the file."
                ) from None
            if version > FORMAT:
                raise InvalidRequestError(
                    f"{path} was written by a newer markfetch.", "Upgrade, or name another place."
                )
            yield record, line if line.endswith(b"\n") else line + b"\n"


def _is_cut(line: bytes) -> bool:
    return not line.endswith(b"\n") and _LINE_START.startswith(line[: len(_LINE_START)])


def _drop_cut_line(path: Path) -> None:
    """A kill in the middle of a write leaves half a line at the end."""
    if path.exists():
        with path.open("r+b") as file:
            file.truncate(sum(len(line) for line in file if not _is_cut(line)))
