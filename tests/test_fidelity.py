"""What converters commonly lose or garble, under default settings and with content selection on."""

import pytest

from markfetch import extract

PROSE = "<p>The gauge records the height of the water each minute, and sends its readings to the harbour office.</p>"
MENU = "".join(f"<li><a href=/{name}>{name.title()}</a>" for name in ("home", "guides", "pricing", "blog", "contact"))
CASES = {
    "spaces between highlighted words": (
        "<pre><code class=language-yaml><span class=k>on</span>:<span class=w>\n  </span>"
        "<span>-</span><span class=w> </span><span>push</span></code></pre>",
        "```yaml\non:\n  - push\n```",
    ),
    "code with the class names of boilerplate": (
        "<pre><code>GET /\n<span class='token header'>Host: a</span>\n<span class=comment># why</span></code></pre>",
        "```\nGET /\nHost: a\n# why\n```",
    ),
    "a code block without pre": ("<div><code>if a:\n    b()\nc()</code></div>", "```\nif a:\n    b()\nc()\n```"),
    "row headers and spans": (
        "<table><tr><th>Port<th>Tide<th>Height<tr><th rowspan=2>Brest<td>High<td>7.1<tr><td>Low<td>1.2</table>",
        "| Brest | High | 7.1 |\n| Brest | Low | 1.2 |",
    ),
    "hidden MathML beside its picture": (
        "<p>The range is <span class=mwe-math-element><span style='display: none'><math alttext='h^2'><mi>h</mi></math>"
        "</span><img src=/h.svg alt='h^2'></span> in all.</p>",
        "The range is $h^2$ in all.",
    ),
    "an equation table": (
        "<table class=ltx_equation><tr><td><math display=block alttext='a=b'><mi>a</mi></math><td>(1)</table>",
        "$$a=b$$",
    ),
    "items that are a link or a paragraph": (
        "<ul><li>Read the gauge first.<li><a href=/tables>Tide tables</a><li><p>Then note the wind.</p></ul>",
        "- [Tide tables](https://example.com/tables)\n",
    ),
    "word order": ("<p>It is <b><i>never</i></b> still.</p><p>Next.</p>", "It is **_never_** still.\n\nNext."),
    "headings with the names of boilerplate": (
        f"<h2 class=header-anchor-post>Storage</h2>{PROSE}<h2 id=gdpr-and-cookies>Privacy</h2>",
        "## Storage\n\nThe gauge records the height of the water each minute, and sends its readings to the harbour"
        " office.\n\n## Privacy",
    ),
    "a warning": (
        "<div class='admonition warning'><p class=admonition-title>Warning</p><p>Do not open the case.</p></div>",
        "> **Warning**\n>\n> Do not open the case.",
    ),
    "every tab": (
        "<div role=tablist><button role=tab aria-controls=a>Linux</button><button role=tab aria-controls=b>Windows"
        "</button></div><div role=tabpanel id=a>Run make.</div><div role=tabpanel id=b hidden>Run setup.</div>",
        "**Linux**\n\nRun make.\n\n**Windows**\n\nRun setup.",
    ),
    "a closed accordion": (
        "<h3><button aria-expanded=false aria-controls=c>Is it dry?</button></h3><div id=c hidden>Yes, always.</div>",
        "### Is it dry?\n\nYes, always.",
    ),
    "an embedded picture": (
        f"<p>Here it is: <img alt='The gauge' src='data:image/png;base64,{'QUJD' * 2000}'></p>",
        "The gauge]",
    ),
}


def page(content, head=""):
    return (
        f"<html><head><title>Gauges</title>{head}</head><body><nav><ul>{MENU}</ul></nav>"
        f"<main><h1>Gauges</h1>{PROSE * 2}{content}{PROSE}</main><footer><ul>{MENU}</ul></footer></body></html>"
    )


@pytest.mark.parametrize(("content", "expected"), CASES.values(), ids=CASES)
def test_main_content_keeps(content, expected):
    document = extract(page(content), "https://example.com/docs/gauges")
    assert document.extraction_method == "native"
    assert expected in document.markdown
    assert "Pricing" not in document.markdown
    assert len(document.markdown) < 1000


@pytest.mark.parametrize(("head", "path"), [("", "/new/docs/next"), ("<base href=../v2/>", "/new/v2/next")])
async def test_links_resolve_against_the_final_url_and_then_the_base(web, site, head, path):
    site.serve("/new/docs/", page("<p>When the gauge is dry, go on to the <a href=next>next step</a> of it.</p>", head))
    url = site.serve("/old", status=301, headers={"location": "/new/docs/"})
    assert f"[next step]({site.url}{path})" in (await web.fetch(url)).markdown
    assert site.url + path in [link.url for link in await web.links(url)]
