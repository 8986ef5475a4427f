r"""Takes out the writer's escapes where no Markdown parser could read the character as markup.

Lines that hold nothing go in the same pass.

`snake\_case`, `a\[0\]` and `1\.5` cost tokens, and a reader who copies them gets the wrong text.
"""

import re

VERBATIM_START, VERBATIM_END = "\ufdd2", "\ufdd3"
"""Around text that is to be left as it is."""
REFERENCE_END = "\ufdd4"

VERBATIM = rf"`(?P<ticks>`*+).*?(?<!`)`(?P=ticks)(?!`)|{VERBATIM_START}(?P<verbatim>[^{VERBATIM_END}]*){VERBATIM_END}"
"""A pattern for code and formulas in the writer's output, where every other backtick is escaped."""

# A letter, a digit, or the end of an anchor's mark, which follows one.
_LETTER = r"(?:[^\W_]|\ufdd1)"
_TOKEN = re.compile(
    rf"""
      {VERBATIM}
    | {REFERENCE_END}(?P<after_reference>[(:]?)
    | \n(?<=[-*.)]\ \n)(?P<late_start>(?:[>\ ]*+\\?\n)*+[>\ ]++)
    | \n(?!\n[^>\ \\\n])(?P<empty_lines>(?:[>\ ]*+\\?\n)++)
    | \\(?P<needless>
          (?<={_LETTER}\\)_(?:\\_)*+(?={_LETTER})     # neither opens nor closes emphasis inside a word
        | (?<={_LETTER}\ \\)[*_~](?=\ )               # or between spaces
        | (?<![^\s(]\\)~(?={_LETTER})                 # cannot close a deletion
        | (?<![^\s]\\)~(?=[/$€£.])
        | \\(?={_LETTER}|\ \S)
        | [-+\#](?={_LETTER})                         # a block's marker needs a space after it
        | \.(?=\d)
        | <(?=[\d.=-])(?![^\s<>]*+>)                  # not a tag, and not an e-mail address in brackets
      )
    | \\\[(?![\^!]|[xX\ ](?:\ufdd0\d+\ufdd1)?\\\])
      (?P<bracketed>(?:[^\[\]\\`<\n{VERBATIM_START}]|\\[_*])*+)
      \\\](?![(\[:])
    | \\.
    | \(<>\)
    """,
    re.VERBOSE | re.DOTALL,
)


def relax(markdown: str) -> str:
    return _TOKEN.sub(_rewrite, f"\n{markdown}\n").strip("\n")


def _rewrite(token: re.Match[str]) -> str:
    kind = token.lastgroup
    if kind == "needless":
        return token[kind].replace("\\_", "_")
    if kind == "bracketed":
        return f"[{_TOKEN.sub(_rewrite, token[kind])}]"
    if kind == "verbatim":
        return token[kind]
    if kind == "after_reference":
        return token[kind] and f"\\{token[kind]}"
    if kind == "late_start":
        # A list's marker, alone on its line, and then the item's text.
        marker = token.start() - token.string.rfind("\n", 0, token.start()) - 1
        return "" if len(token[kind].rpartition("\n")[2]) == marker else token[0]
    if kind == "empty_lines":
        # They come of blocks and line breaks that hold nothing. The least indented one ends the most quotes.
        return "\n" + min((line.rstrip("\\ ") for line in token[kind].split("\n")[:-1]), key=len) + "\n"
    return "()" if token[0] == "(<>)" and token.string[token.start() - 1] == "]" else token[0]
