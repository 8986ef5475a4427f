import itertools

import pytest
import turbohtml

from markfetch import Document
from markfetch_extractors.metadata import json_ld


def objects(source):
    return json_ld.objects(turbohtml.parse(f'<script type="Application/LD+JSON; charset=utf-8">{source}</script>'))


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('{"a": "x\ny"}', [{"a": "x\ny"}]),
        ('{"a": ["x",], "b": "y,]",}', [{"a": ["x"], "b": "y,]"}]),
        ('{"a": "https://x", // note\n /* more */ }', [{"a": "https://x"}]),
        ('/*<![CDATA[*/ {"a": "x"}; /*]]>*/', [{"a": "x"}]),
        ('{"a": "it\\\'s \\"x\\" \\\\"}', [{"a": 'it\'s "x" \\'}]),
        ('{"a": "x"},{"b": "y"}', [{"a": "x"}, {"b": "y"}]),
        ('[{"@graph": [{"a": 1.50}, [{"b": null}]]}, 7]', [{"a": "1.50"}, {"b": None}]),
        ('{"a": "x', []),
        ("", []),
        pytest.param('{"a":' * 100_000, [], id="deep"),
        pytest.param('{"a": "' + '\\"/*' * 100_000, [], id="unclosed"),
    ],
)
def test_json_ld_as_sites_write_it(source, found):
    assert objects(source) == found


ODD = [None, True, 7, 1.5, "", [], {}, [[["x"]]], [None, {"@id": []}], {"@id": "#self"}, {"name": {"name": {}}}]
PROPERTIES = ["@id", "@graph", "name", "headline", "author", "publisher", "datePublished", "inLanguage", "mainEntity"]
OFFER_PROPERTIES = ["price", "lowPrice", "priceCurrency", "availability", "priceSpecification", "offers"]


@pytest.mark.parametrize(("kind", "value"), list(itertools.product(["Article", "Product"], ODD)))
def test_values_of_any_type(read, kind, value):
    offers = [value, dict.fromkeys(OFFER_PROPERTIES, value)]
    item = dict.fromkeys(PROPERTIES, value) | {"@type": kind, "offers": offers, "hasVariant": value}
    loop = {"@id": "#self", "@type": value, "offers": {"@id": "#self"}, "name": {"@id": "#self"}}
    found = read("<h1>Tides</h1>", data=[item, loop])
    assert (found.title, found.author, found.published_date, found.schema_type) == ("Tides", None, None, kind)


def test_huge_values_are_bounded(read):
    huge = "Tide " * 50_000
    names = ["og:title", "og:site_name", "og:url", "og:locale", "author", "date"]
    head = f"<title>{huge}</title>" + "".join(f'<meta name="{name}" content="{huge}">' for name in names)
    data = {"@type": huge.replace(" ", "") + "Article", "headline": huge}
    found = read(f"<h1>{huge}</h1><p class='author {huge}'>By {huge}</p>", head=head, data=data, lang=huge)
    assert found.title.endswith("…")
    assert max(len(value) for value in found.fields().values() if value) <= 300


def test_deep_nesting(read):
    body = "<h1>Tides</h1>" + "<div class='author date' itemprop=author>" * 20_000 + "Published 4 March 2021</div>"
    found = read(body)
    assert (found.title, found.published_date) == ("Tides", "2021-03-04")


@pytest.mark.parametrize("url", ["", "file:///tides.html", "https://example.com/%ff%/20211345/"])
def test_any_address(read, url):
    document = Document("", **read("<h1>Tides</h1>", url=url).fields())
    assert (document.title, document.published_date, document.canonical_url) == ("Tides", None, None)
