"""Definition lists that are a manual's entries."""

import re

TEXT = "It changes what the command does, as described here. " * 4


def headings(markdown):
    return re.findall(r"^#+ .*", markdown, re.MULTILINE)


def test_signatures_are_headings_under_their_section_and_class(convert):
    method = '<dl><dt class="sig" id="Box.open">open()<a href="#Box.open">¶</a></dt><dd><p>Opens.</dd></dl>'
    fields = "<dl><dt>Returns</dt><dd>A box.</dd></dl>"
    document = convert(f'<h2>API</h2><dl><dt class="sig" id="Box">class Box</dt><dd>{fields}{method}</dd></dl>')
    assert document.markdown == "## API\n\n### class Box\n\n**Returns**\n\nA box.\n\n#### open()\n\nOpens."
    assert document.markdown[document.anchors["Box.open"] :].startswith("#### open()")


def test_options_that_share_a_definition_share_a_heading(md):
    entries = "".join(f"<dt id={name}>-{name}\n <dt id={name}2>--{name}ll<dd>{TEXT}" for name in "abcd")
    assert headings(md(f"<h2>Options</h2><dl>{entries}</dl>"))[1:] == [f"### -{name}, --{name}ll" for name in "abcd"]


def test_other_lists_stay_as_they_are(md):
    short = "".join(f"<dt id={name}>{name}<dd>Short." for name in "abcd")
    long = "".join(f"<dt id={name}>{name}<dd>{TEXT}" for name in "abcd")
    unnamed = re.sub(r" id=\w", "", long)
    for html in (f"<dl>{short}</dl>", f"<dl>{unnamed}</dl>", f"<ul><li><dl>{long}</dl></ul>"):
        assert "#" not in md(html)


def test_session_ids_leave_links(md):
    session = "e1852c74950c6b5cca1c90497254a5f2"
    links = f'<a href="/t?p=1&sid={session}">a</a> <a href="/t?PHPSESSID=x1">b</a> <a href="/t?sid=12">c</a>'
    assert re.findall(r"\.com(\S*)\)", md(f"<p>{links}")) == ["/t?p=1", "/t", "/t?sid=12"]
