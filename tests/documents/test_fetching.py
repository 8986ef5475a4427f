"""Documents through the whole pipeline."""

import subprocess
import sys

import pytest

from document_files import pdf, text
from markfetch import TooLargeError

PDF = pdf(text(72, 200, "Text of one."), text(72, 200, "Text of two."), text(72, 200, "Text of three."))


async def test_a_download_is_converted(web, site):
    site.serve("/download", PDF, type="application/octet-stream")
    document = await web.fetch(site.url + "/download")
    assert (document.page_count, document.extraction_method) == (3, "liteparse")


async def test_a_download_past_the_limit_is_refused(make_web, site):
    site.serve("/a.pdf", PDF, type="application/pdf")
    with pytest.raises(TooLargeError, match="max_document_bytes"):
        await make_web(extract={"max_document_bytes": 500}).fetch(site.url + "/a.pdf")


def test_a_fragment_selects_a_page(site, monkeypatch):
    monkeypatch.setenv("MARKFETCH_ALLOW_HOSTS", "127.0.0.1")
    site.serve("/a.pdf", PDF, type="application/pdf")
    command = [sys.executable, "-m", "markfetch", "fetch", site.url + "/a.pdf#page=2"]
    shown = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    assert [name for name in ("one", "two", "three") if f"Text of {name}." in shown] == ["two"]
