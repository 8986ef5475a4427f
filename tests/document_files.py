"""Writes small PDF and Office files for the tests."""

import zipfile
from io import BytesIO
from xml.sax.saxutils import escape

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "mono": "Courier", "astral": "Helvetica"}
# In the font `astral`, the code of `x` stands for a mathematical italic x.
_ASTRAL_MAP = (
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <00> <FF> endcodespacerange "
    "1 beginbfchar <78> <D835DC65> endbfchar endcmap end end"
)


def text(x, y, words, size=10, font="plain"):
    """`y` is the baseline, from the top of the page."""
    return f"BT /{font} {size} Tf {x} {792 - y} Td <{words.encode('cp1252').hex()}> Tj ET\n"


def lines(x, y, texts, step=12, **style):
    return "".join(text(x, y + index * step, each, **style) for index, each in enumerate(texts))


def cells(xs, y, rows, step=16):
    return "".join(
        text(x, y + index * step, cell)
        for index, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=True)
        if cell
    )


def rule(x1, y1, x2, y2):
    return f"{x1} {792 - y1} m {x2} {792 - y2} l S\n"


def shade(x, y, width, height):
    return f"q 0.8 g {x} {792 - y - height} {width} {height} re f Q\n"


def grid(xs, ys):
    return "".join([*(rule(x, ys[0], x, ys[-1]) for x in xs), *(rule(xs[0], y, xs[-1], y) for y in ys)])


def pdf(*pages, info="", annotations=""):
    def stream(content):
        return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"

    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding"
        f"{' /ToUnicode 4 0 R' if name == 'astral' else ''} >>"
        for name, base in FONTS.items()
    )
    kids = " ".join(f"{6 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< {info} >>",
        stream(_ASTRAL_MAP),
        f"<< /Font << {fonts} >> >>",
    ]
    for content in pages:
        page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources 5 0 R /Annots [{annotations}]"
        objects += [f"<< {page} /Contents {len(objects) + 2} 0 R >>", stream(content)]
    out, offsets = "%PDF-1.7\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(out))
        out += f"{number} 0 obj\n{body}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R >>\nstartxref\n{len(out)}\n%%EOF\n"
    return f"{out}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode()


def zipped(parts):
    out = BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATED = f"{_SCHEMAS}/officeDocument/2006/relationships"
WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
SHEET = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATED}"'
SLIDE = f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" xmlns:a="{_SCHEMAS}/drawingml/2006/main" xmlns:r="{_RELATED}"'


def relationships(*targets):
    each = (f'<Relationship Id="r{n}" Type="{_RELATED}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets))
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(each)}</Relationships>'


def _package(main, kind, parts):
    media_type = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    override = f'<Override PartName="/{main}" ContentType="{media_type}"/>'
    types = f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{override}</Types>'
    return zipped({"[Content_Types].xml": types, "_rels/.rels": relationships(("officeDocument", main)), **parts})


def paragraph(words, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{escape(words)}</w:t></w:r></w:p>'


def docx(body, more=None):
    style = '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    parts = {
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {WORD}>{style}</w:styles>",
        "word/_rels/document.xml.rels": relationships(("styles", "styles.xml"), ("comments", "comments.xml")),
    }
    return _package("word/document.xml", "wordprocessingml.document", parts | (more or {}))


def xlsx(sheets, hidden=()):
    """A cell is text, None, or XML from its attributes on. Style 1 is a percentage."""

    def cell(place, value):
        if value is None:
            return ""
        return (
            f'<c r="{place}"{value}</c>'
            if value.endswith(">")
            else f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        )

    parts = {
        "xl/styles.xml": f'<styleSheet {SHEET}><cellXfs><xf numFmtId="0"/><xf numFmtId="10"/></cellXfs></styleSheet>'
    }
    listed = ""
    for index, (name, rows) in enumerate(sheets.items()):
        state = "hidden" if name in hidden else "visible"
        listed += f'<sheet name="{name}" sheetId="{index + 1}" state="{state}" r:id="r{index}"/>'
        data = "".join(
            f'<row r="{y}" hidden="{int(y in hidden)}">'
            + "".join(cell(f"{chr(65 + x)}{y}", value) for x, value in enumerate(row))
            + "</row>"
            for y, row in enumerate(rows, 1)
        )
        parts[f"xl/sheet{index}.xml"] = f"<worksheet {SHEET}><sheetData>{data}</sheetData></worksheet>"
    parts["xl/workbook.xml"] = f"<workbook {SHEET}><sheets>{listed}</sheets></workbook>"
    targets = [("worksheet", f"sheet{index}.xml") for index in range(len(sheets))]
    parts["xl/_rels/workbook.xml.rels"] = relationships(*targets, ("styles", "styles.xml"))
    return _package("xl/workbook.xml", "spreadsheetml.sheet", parts)


def pptx(*slides):
    """A slide is its title and its text, or None for one whose part is missing."""

    def shape(words, holder=""):
        body = f"<p:txBody><a:p><a:r><a:t>{words}</a:t></a:r></a:p></p:txBody>"
        return f"<p:sp><p:nvSpPr><p:nvPr>{holder}</p:nvPr></p:nvSpPr>{body}</p:sp>" if words else ""

    ids = "".join(f'<p:sldId id="{256 + index}" r:id="r{index}"/>' for index in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f"<p:presentation {SLIDE}><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": relationships(*(("slide", f"s{index}.xml") for index in range(len(slides)))),
    }
    for index, slide in enumerate(slides):
        if slide:
            shapes = shape(slide[0], '<p:ph type="title"/>') + shape(slide[1])
            parts[f"ppt/s{index}.xml"] = f"<p:sld {SLIDE}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
    return _package("ppt/presentation.xml", "presentationml.presentation", parts)


def open_document(kind, body, styles=""):
    names = ("office", "text", "table", "presentation", "style")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    spaces += (
        ' xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:dc="http://purl.org/dc/elements/1.1/"'
    )
    body = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    body = f"<office:automatic-styles>{styles}</office:automatic-styles>{body}"
    content = f"<office:document-content {spaces}>{body}</office:document-content>"
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})
