"""What is particular to the files of word processors."""

import re
from io import BytesIO

from markfetch import Document
from markfetch_extractors.documents import runs, writing
from markfetch_extractors.documents.isolation import damaged
from markfetch_extractors.documents.package import Package, attribute

_OPEN_COMMENT = re.compile(rb"<office:annotation(?:\s[^>]*)?(?<!/)>.*?</office:annotation>", re.DOTALL)
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
"""


def comments(package: Package) -> str:
    """The margin comments, which both converters leave out."""
    lines = []
    for part in package.targets(package.main_part(), "comments"):
        for comment in package.xml(part):
            paragraphs = ("".join(run.text or "" for run in each.iterfind(".//{*}t")) for each in comment)
            if text := " ".join(paragraphs).strip():
                lines.append(": ".join(filter(None, [attribute(comment, "author"), text])))
    return writing.labelled_list("Comments", lines)


def open_comments(package: Package, data: bytes) -> tuple[bytes, str]:
    """An OpenDocument text without its comments, which anydoc would run into the sentence, and the comments."""
    content = package.read("content.xml")
    if not _OPEN_COMMENT.search(content):
        return data, ""
    lines = [
        ": ".join(
            filter(
                None, [each.findtext("{*}creator"), " ".join("".join(p.itertext()) for p in each.iterfind(".//{*}p"))]
            )
        )
        for each in package.xml("content.xml").iterfind(".//{*}annotation[{*}p]")
    ]
    return package.with_parts({"content.xml": _OPEN_COMMENT.sub(b"", content)}), writing.labelled_list(
        "Comments", lines
    )


def read_as_html(data: bytes) -> tuple[str, Document]:
    """The body through mammoth, and a document with the properties and comments."""
    import mammoth

    package = Package(data)
    package.check_size()
    hidden = runs.in_office_xml(package)
    # mammoth adds each picture's description itself.
    undrawn = mammoth.images.img_element(lambda _image: {})
    try:
        html = mammoth.convert_to_html(BytesIO(package.edited()), style_map=_STYLES, convert_image=undrawn).value
    except MemoryError:
        raise
    except Exception as error:  # It raises whatever its zip and XML readers do.
        raise damaged("file", error) from error
    title, author, _ = package.properties()
    return html, Document(comments(package), title=title, author=author, hidden_removed=hidden)
