import pytest

SOURCE = "def f(x):\n    if x:\n\n        return '*a*  <b>'"
LINES = SOURCE.replace("<", "&lt;").split("\n")


def each(template, between=""):
    return between.join(template.format(line, number) for number, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "html",
    [
        f'<pre><code class="language-python">{each("{0}", chr(10))}\n</code></pre>',
        f'<pre class="brush: python">\n\n{each("{0}", "<br>").replace(" ", "&nbsp;")}</pre>',
        f'<div class="highlight-python"><pre>{each("<span class=linenos>{1}</span>{0}", chr(10))}</pre></div>',
        f'<pre data-language="python"><code>{each("<span class=line>{0}</span>")}</code></pre>',
        f'<pre data-language="python"><code>{each("<span class=line>{0}</span>", chr(10))}</code></pre>',
        f'<pre class="language-python">{each("<div class=token-line>{0}<br></div>")}</pre>',
        f'<pre class="language-python">{each("<div><span>{1}</span><span>{0}</span></div>")}</pre>',
        f'<pre><button>Copy</button><code class="hljs python">{each("{0}", chr(10))}</code></pre>',
        f'<div><div>python <button>Copy code</button></div><pre lang="python">{each("{0}", chr(10))}</pre></div>',
        f'<table><tr><td><pre>1\n2\n3\n4</pre><td><pre class="language-python">{each("{0}", chr(10))}</pre></table>',
        f'<table data-lang="python">{each("<tr><td class=blob-num>{1}</td><td class=blob-code>{0}</td></tr>")}</table>',
        f'<code class="language-python">{each("{0}", chr(10))}</code>',
        f'<div class="cm-content" data-language="python">{each("<div class=cm-line>{0}</div>")}</div>',
    ],
)
def test_every_highlighter_gives_the_same_block(md, html):
    assert md(html) == f"```python\n{SOURCE}\n```"


def test_spans_that_hold_only_a_space_or_a_suspect_class_stay(md):
    html = '<pre><span>a:</span><span> </span><span class="hidden">1</span>\n<span class="comment"># note</span></pre>'
    assert md(html) == "```\na: 1\n# note\n```"


def test_numbers_that_are_the_code_are_not_a_gutter(md):
    assert md('<pre><code class="line-numbers">1\n2</code></pre>') == "```\n1\n2\n```"


def test_escapes_are_not_touched_inside_code(md):
    assert md("<pre>a\\_b \\[0\\] &lt;em>é&lt;/em>\n\n\n\n\\\n```</pre><p><code>x\\_y</code>") == (
        "````\na\\_b \\[0\\] <em>é</em>\n\n\n\n\\\n```\n````\n\n`x\\_y`"
    )


def test_a_wrapped_line_does_not_make_inline_code_a_block(md):
    assert md("<p>Run <code>git\nstatus</code> first.") == "Run `git status` first."


def test_the_language_of_the_prose_is_not_that_of_the_code(md):
    assert md('<div class="lang-en"><pre class="language-none">a\nb</pre></div>') == "```\na\nb\n```"


def test_prose_that_keeps_its_line_breaks_is_not_code(md):
    html = '<h2 style="white-space:pre-wrap">Title</h2><p style="white-space: pre-wrap">One\nTwo</p>'
    assert md(html) == "## Title\n\nOne  \nTwo"


def test_a_written_carriage_return_does_not_end_code(md):
    assert md("<blockquote><pre>a&#13;\nb&#13;# c</pre></blockquote>") == "> ```\n> a\n> b\n> # c\n> ```"
    assert md("<p>Type <code>a&#13;# b</code></p>") == "Type `a # b`"
