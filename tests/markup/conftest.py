import pytest

from markfetch import Markfetch

URL = "https://example.com/docs/page"


@pytest.fixture
def convert(make_settings):
    """Extracts a piece of HTML as a whole page, so that content selection plays no part."""
    web = Markfetch(
        make_settings(), ["native", "trafilatura", "readability", "markdownify", "text", "invisible", "links"]
    )

    def convert(html, url=URL, **options):
        document = web.extract(html, url, **{"media_type": "text/html", "extract_main": False, **options})
        assert document.extraction_method == options.get("engine", "native"), document.attempts
        return document

    return convert


@pytest.fixture
def md(convert):
    return lambda html, **options: convert(html, **options).markdown
