import pytest

MATHML = "<msup><mi>x</mi><mn>2</mn></msup>"
ANNOTATED = f'<math><semantics>{MATHML}<annotation encoding="application/x-tex">x^2</annotation></semantics></math>'


@pytest.mark.parametrize(
    "formula",
    [
        f"<math>{MATHML}</math>",
        f'<span class="katex"><span class="katex-mathml">{ANNOTATED}</span><span class="katex-html">x2</span></span>',
        '<span class="mwe-math-element"><span style="display: none">'
        '<math alttext="{\\displaystyle x^2}">x2</math></span>'
        '<img src="/x.svg" alt="x^2"></span>',
        '<span class="MathJax_Preview">x2</span><span class="MathJax">x2</span><script type="math/tex">x^2</script>',
        f"<mjx-container><svg></svg><mjx-assistive-mml><math>{MATHML}</math></mjx-assistive-mml></mjx-container>",
        '<mjx-container><mjx-math><mjx-msup><mjx-mi><mjx-c class="mjx-c1D465"></mjx-c></mjx-mi><mjx-script>'
        '<mjx-mn><mjx-c class="mjx-c32"></mjx-c></mjx-mn></mjx-script></mjx-msup></mjx-math></mjx-container>',
        '<mjx-container><svg><g data-mml-node="msup"><g data-mml-node="mi"><use data-c="1D465"/></g>'
        '<g data-mml-node="mn"><use data-c="32"/></g></g></svg></mjx-container>',
        '<span data-math="x^2">x2</span>',
        '<img class="latex" src="/f.png" alt="x^2">',
        '<img src="https://example.org/latex.php?latex=x%5E2&bg=fff">',
        r"\(x^2\)",
        "$x^2$",
    ],
)
def test_each_rendering_gives_the_tex_once(md, formula):
    assert md(f"<p>So {formula} grows.</p>") == "So $x^2$ grows."


def test_mathml_structures(md):
    html = """<math display="block"><mfrac><mrow><mo>−</mo><mi>b</mi></mrow><msqrt><mi>a</mi></msqrt></mfrac>
    <munderover><mo>∑</mo><mi>i</mi><mn>10</mn></munderover><mover><mi>v</mi><mo>→</mo></mover><mtext>if</mtext></math>"""
    assert md(f"<p>Then{html}holds") == "Then\n\n$$\\frac{-b}{\\sqrt{a}}\\sum_i^{10}\\vec{v}\\text{if}$$\n\nholds"


def test_an_equation_table_is_not_a_table(md):
    row = '<tr><td><math alttext="a_{0}=b"></math><td>({0})'
    assert md(f'<table class="ltx_equation">{row.format(1)}{row.format(2)}</table>') == "$a_1=b$ (1)\n\n$a_2=b$ (2)"


def test_bars_do_not_split_a_cell(md):
    html = '<table><tr><th>A<th>B<tr><td>1<td><math alttext="|x|"></math></table>'
    assert md(html).endswith(r"| 1 | $\vert x\vert$ |")


def test_prices_and_code_are_not_formulas(md):
    assert md("<p>From $5 to $10, or 5$/$6. <code>$x^2$</code>") == "From $5 to $10, or 5$/$6. `$x^2$`"


def test_a_line_break_in_tex_opens_no_formula(md):
    assert "$" not in md(r"<p>a \\[x^2 \] b \\(x^2 \)")


def test_a_formula_cannot_carry_markup(md):
    assert md('<p><math alttext="a\n\n# b [c](d) &lt;script>"></math>') == "$a # b [c] (d) < script>$"
