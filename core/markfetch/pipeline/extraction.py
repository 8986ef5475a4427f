"""From a response to a finished document: the `extract` and `postprocess` cascades."""

from collections.abc import Sequence
from dataclasses import replace

from markfetch.document import Document, running_text
from markfetch.errors import InvalidRequestError, TooLargeError, UnreadableError
from markfetch.exchange import Request, Response
from markfetch.pipeline.anchors import realign
from markfetch.pipeline.cascade import Cascade
from markfetch.registry import Registered, Registry

MIN_CHARS = 50
_PASSED_OVER = ("thin", "failed", "timeout")


def is_thin(document: Document, min_chars: int = MIN_CHARS) -> bool:
    """Short, although the page has much more text. A short page is not a failure."""
    # Link targets are not text, but no short text has this many of them.
    if len(document.markdown) > 40 * min_chars or len(running_text(document.markdown).strip()) >= min_chars:
        return False
    if document.page_word_count is None:
        return not document.markdown.strip()
    return 2 * document.word_count < document.page_word_count


def extract(cascade: Cascade, response: Response, request: Request) -> Document:
    _check_size(cascade, response)
    thin: list[Document] = []
    for plugin in _extractors(cascade, request.engine):
        document = cascade.run(plugin, "extract", Document, response=response, request=request)
        if document is None:
            continue
        # What an earlier extractor saw of the page also judges one that does not count for itself.
        seen = thin[-1].page_word_count if thin else None
        document = document.replace(
            url=document.url or response.url,
            extraction_method=document.extraction_method or plugin.name,
            page_word_count=seen if document.page_word_count is None else document.page_word_count,
            rendered=response.rendered,
            credentialed=response.credentialed,
        )
        # A count of the page's words shows that HTML was found inside, as in an MHTML file.
        if request.selector and not response.is_html and document.page_word_count is None:
            document = document.replace(notes=(*document.notes, "The selector was not applied: this is not HTML."))
        if request.selector or not is_thin(document):
            return _noting_fall_back(cascade, document)
        cascade.attempts[-1] = replace(cascade.attempts[-1], outcome="thin")
        thin.append(document)
    failure = cascade.first_failure("extract")
    # A later extractor's empty result must not hide why the right one failed.
    if thin and ((best := max(thin, key=lambda document: document.word_count)).markdown or best.notes or not failure):
        return best
    raise failure or UnreadableError(
        f"This is {_kind_of(response)} ({len(response.body):,} bytes), which has no text to extract.",
        "markfetch reads web pages, text, PDF and Office files.",
    )


def engine_names(plugins: Registry) -> list[str]:
    """The extractors that can be asked for by name. A site's own is chosen by the address."""
    return [plugin.name for plugin in plugins.implementing("extract") if not plugin.declared.hosts]


def _extractors(cascade: Cascade, engine: str | None) -> Sequence[Registered]:
    plugins = cascade.host.plugins.implementing("extract")
    if not engine:
        return plugins
    if engine not in (names := engine_names(cascade.host.plugins)):
        raise InvalidRequestError(f"There is no engine {engine[:40]!r}.", f"Use one of: {', '.join(names)}.")
    return sorted(plugins, key=lambda plugin: plugin.name != engine)


def _kind_of(response: Response) -> str:
    mislabelled = response.media_type.startswith("text/") and not response.is_text
    return "binary data" if mislabelled else response.media_type[:80] or "binary data"


def _check_size(cascade: Cascade, response: Response) -> None:
    key = "max_response_bytes" if response.is_text else "max_document_bytes"
    if len(response.body) > (limit := getattr(cascade.host.settings.extract, key)):
        raise TooLargeError(f"The content is larger than {limit:,} bytes.", f"The limit is extract.{key}.")


def _noting_fall_back(cascade: Cascade, document: Document) -> Document:
    passed = [each for each in cascade.attempts if each.hook == "extract" and each.outcome in _PASSED_OVER]
    if not passed:
        return document
    cause = "found too little text" if passed[0].outcome == "thin" else "failed"
    note = f"The {passed[0].plugin} extractor {cause}, so {document.extraction_method} was used."
    return document.replace(notes=(*document.notes, note))


def postprocess(cascade: Cascade, document: Document) -> Document:
    for plugin in cascade.host.plugins.implementing("postprocess"):
        changed = cascade.run(plugin, "postprocess", Document, document=document)
        if changed is None:
            if failure := cascade.failures.get(("postprocess", plugin.name)):
                document = document.replace(notes=(*document.notes, failure.message))
            continue
        if changed.anchors and changed.anchors is document.anchors and changed.markdown != document.markdown:
            changed = changed.replace(anchors=realign(document.anchors, document.markdown, changed.markdown))
        document = changed
    return document.replace(attempts=tuple(cascade.attempts))
