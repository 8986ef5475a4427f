import json

import pytest


@pytest.fixture
def notebook(extract):
    def read(*cells):
        whole = {"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}
        return extract(json.dumps(whole, indent=1).encode())

    return read


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def test_text_and_code(notebook):
    document = notebook(
        {"cell_type": "markdown", "source": ["# Study\n", "![A plot](data:image/png;base64,AAAA)\n", "```\nopen"]},
        code(["if x:\n", "    s = '```'"]),
        code(""),
    )
    assert (document.title, document.extraction_method) == ("Study", "notebook")
    assert document.markdown == "# Study\n[Image: A plot]\n```\nopen\n```\n\n````python\nif x:\n    s = '```'\n````"


@pytest.mark.parametrize(
    ("outputs", "expected"),
    [
        (
            [{"output_type": "stream", "text": "10%\r"}, {"output_type": "stream", "text": ["100%\n", "done\n"]}],
            "```output\n100%\ndone\n```",
        ),
        ([{"ename": "KeyError", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 'a'"]}], "```output\nKeyError: 'a'\n```"),
        ([{"data": {"image/png": "AAAA", "text/plain": "<Figure size 640x480>"}}], "[Image]"),
        ([{"data": {"text/latex": "$x^2$", "text/plain": "x**2"}}], "$x^2$"),
        ([{"data": {"text/html": "<p><b>Hi</b></p>", "text/plain": "<IPython.core.display.HTML object>"}}], "**Hi**"),
    ],
)
def test_outputs(notebook, outputs, expected):
    assert notebook(code("f()", *outputs)).markdown == f"```python\nf()\n```\n\n{expected}"


def test_a_data_frame_is_a_table(notebook):
    html = "<style>td {}</style><table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr></table>"
    assert notebook(code("df", {"data": {"text/html": html, "text/plain": "a b\n1 2"}})).markdown.endswith("| 1 | 2 |")


def test_format_3(extract):
    cells = [
        {"cell_type": "heading", "level": 2, "source": "Old"},
        {"cell_type": "code", "language": "python", "input": "1", "outputs": [{"output_type": "pyout", "text": "1"}]},
    ]
    data = json.dumps({"metadata": {}, "nbformat": 3, "worksheets": [{"cells": cells}]}).encode()
    assert extract(data).markdown == "## Old\n\n```python\n1\n```\n\n```output\n1\n```"


def test_other_json_is_left_alone(extract):
    assert extract(b'{"cells": [1, 2], "metadata": 3}').extraction_method == "json"


@pytest.mark.parametrize("odd", [None, -1, "x", [None], {"a": 1}])
def test_a_field_of_the_wrong_type_costs_only_itself(extract, odd):
    outputs = [{"ename": "E", "traceback": odd}, {"data": odd}]
    cells = [{"cell_type": "heading", "level": odd, "source": "Tides"}, {"cell_type": "code", "outputs": outputs}]
    for metadata in (odd, {"language_info": odd, "kernelspec": odd}):
        document = extract(json.dumps({"cells": cells, "metadata": metadata}))
        assert (document.extraction_method, document.title) == ("notebook", "Tides")
