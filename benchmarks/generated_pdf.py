"""A PDF of any length, with 700 words a page."""

import random
from io import BytesIO
from typing import Any

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

PROSE = (
    "the survey measured the depth of the river at each bridge and found it lower than the year before while the gauge "
    "at the harbour records the height of every tide and sends its readings to an office where they are kept in order"
)


def long_pdf(pages: int) -> bytes:
    def names(**entries: Any) -> DictionaryObject:
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    words = random.Random(0)
    vocabulary = PROSE.split()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer, output = PdfWriter(), BytesIO()
    for _ in range(pages):
        lines = " ".join(f"({' '.join(words.choices(vocabulary, k=14))}) '" for _ in range(50))
        text = ContentStream(None, writer)
        text.set_data(f"BT /F 10 Tf 13 TL 60 740 Td {lines} ET".encode())
        page = writer.add_blank_page(612, 792)
        page[NameObject("/Resources")] = names(Font=names(F=font))
        page.replace_contents(text)
    writer.write(output)
    return output.getvalue()
