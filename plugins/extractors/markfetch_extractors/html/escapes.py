r"""Takes out the writer's escapes where no Markdown parser could read the character as markup.

`snake\_case`, `a\[0\]` and `1\.5` cost tokens, and a reader who copies them gets the wrong text.
"""

import re

VERBATIM_START, VERBATIM_END = "\ufdd2", "\ufdd3"
"""Around text that is to be left as it is."""
REFERENCE_END = "\ufdd4"

_ALPHANUMERIC = r"[^\W_]"
_TOKEN = re.compile(
    rf"""
      `(?P<ticks>`*+).*?(?<!`)`(?P=ticks)(?!`)
    | {VERBATIM_START}(?P<verbatim>[^{VERBATIM_END}]*){VERBATIM_END}
    | {REFERENCE_END}(?P<after_reference>[(:]?)
    | \n(?P<empty_lines>(?:[>\ ]*\\\n)+|\n\n+)
    | \\(?P<needless>
          (?<=(?:{_ALPHANUMERIC}|\ufdd1)\\)_(?:\\_)*+      # cannot open emphasis after a letter
        | (?<={_ALPHANUMERIC}\ \\)[*_](?=\ )               # or between spaces
        | (?<![^\s(]\\)~(?={_ALPHANUMERIC})                # cannot close a deletion
        | (?<![^\s]\\)~(?=[/$€£.])
        | \\(?={_ALPHANUMERIC})
        | [-+\#](?={_ALPHANUMERIC})                        # a block's marker needs a space after it
        | \.(?=\d)
      )
    | \\\[(?![\^!]|[xX\ ](?:\ufdd0\d+\ufdd1)?\\\])(?P<bracketed>[^\[\]\\`\n{VERBATIM_START}]*+)\\\](?![(\[:])
    | \\.
    """,
    re.VERBOSE | re.DOTALL,
)


def relax(markdown: str) -> str:
    return _TOKEN.sub(_rewrite, f"\n{markdown}").strip("\n")


def _rewrite(token: re.Match[str]) -> str:
    kind = token.lastgroup
    if kind == "needless":
        return token[kind].replace("\\_", "_")
    if kind == "bracketed":
        return f"[{token[kind]}]"
    if kind == "verbatim":
        return token[kind]
    if kind == "after_reference":
        return token[kind] and f"\\{token[kind]}"
    if kind == "empty_lines":
        prefix = token[kind].partition("\\")[0].rstrip()
        return "\n" if token.string[token.start() - 1] == "\n" else f"\n{prefix}\n"
    return token[0]
