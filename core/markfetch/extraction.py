"""From a response to a finished document: the `extract` and `postprocess` cascades."""

from dataclasses import replace

from markfetch.anchors import realign
from markfetch.cascade import Cascade
from markfetch.document import Document
from markfetch.errors import InvalidRequestError, TooLargeError, UnreadableError
from markfetch.exchange import Request, Response

MIN_CHARS = 50


def is_thin(document: Document, min_chars: int = MIN_CHARS) -> bool:
    """Short, although the page has much more text. A short page is not a failure."""
    return len(document.markdown) < min_chars and 2 * document.word_count < (document.page_word_count or 0)


def extract(cascade: Cascade, response: Response, request: Request) -> Document:
    _check_size(cascade, response)
    plugins = cascade.host.plugins.implementing("extract")
    if request.engine:
        names = [plugin.name for plugin in plugins]
        if request.engine not in names:
            raise InvalidRequestError(f"There is no engine {request.engine!r}.", f"Use one of: {', '.join(names)}.")
        plugins = sorted(plugins, key=lambda plugin: plugin.name != request.engine)
    thin: list[Document] = []
    for plugin in plugins:
        document = cascade.run(plugin, "extract", Document, response=response, request=request)
        if document is None:
            continue
        document = replace(
            document,
            url=document.url or response.url,
            extraction_method=document.extraction_method or plugin.name,
            rendered=response.rendered,
        )
        if request.selector or not is_thin(document):
            return _noting_fall_back(cascade, document)
        cascade.attempts[-1] = replace(cascade.attempts[-1], outcome="thin")
        thin.append(document)
    if thin:
        return max(thin, key=lambda document: document.word_count)
    raise cascade.first_failure("extract") or UnreadableError(
        f"This is {response.media_type or 'binary data'} ({len(response.body):,} bytes), which has no text to extract.",
        "markfetch reads web pages, text, PDF and Office files.",
    )


def _check_size(cascade: Cascade, response: Response) -> None:
    key = "max_response_bytes" if response.is_text else "max_document_bytes"
    if len(response.body) > (limit := getattr(cascade.host.settings.extract, key)):
        raise TooLargeError(f"The content is larger than {limit:,} bytes.", f"The limit is extract.{key}.")


def _noting_fall_back(cascade: Cascade, document: Document) -> Document:
    passed = [each for each in cascade.attempts if each.hook == "extract" and each.outcome in ("thin", "failed")]
    if not passed:
        return document
    cause = "found too little text" if passed[0].outcome == "thin" else "failed"
    note = f"The {passed[0].plugin} extractor {cause}, so {document.extraction_method} was used."
    return replace(document, notes=(*document.notes, note))


def postprocess(cascade: Cascade, document: Document) -> Document:
    for plugin in cascade.host.plugins.implementing("postprocess"):
        changed = cascade.run(plugin, "postprocess", Document, document=document)
        if changed is None:
            if failure := cascade.failures.get(("postprocess", plugin.name)):
                document = replace(document, notes=(*document.notes, failure.message))
            continue
        if changed.anchors and changed.anchors is document.anchors and changed.markdown != document.markdown:
            changed = replace(changed, anchors=realign(document.anchors, document.markdown, changed.markdown))
        document = changed
    return replace(document, attempts=tuple(cascade.attempts))
