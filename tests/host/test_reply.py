import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from markfetch import BlockedError, Document, FetchError
from markfetch.reply import Reply, frontmatter

AWKWARD = st.sampled_from(
    ["---", "\n", ": ", "#", "no", "null", "1", "'", '"', "\\", "\x85", "\u2028", "\ufeff", "😀", "<<", "="]
)
TEXT = st.lists(AWKWARD | st.text(), min_size=1, max_size=4).map("".join).filter(bool)
VALUES = TEXT | st.integers() | st.booleans() | st.lists(TEXT, min_size=1, max_size=3) | st.floats(0.001, 1e9)


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.dictionaries(TEXT.map(lambda key: key[:60]), VALUES, min_size=1, max_size=4))
def test_frontmatter_reads_back_as_it_was_given(fields):
    lines = frontmatter(fields).splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("---", "---", len(fields) + 2)
    assert yaml.safe_load("\n".join(lines[1:-1])) == fields


def test_empty_fields_are_left_out_but_zero_is_not():
    assert frontmatter({"a": None, "b": "", "c": [], "d": 0, "e": False}) == "---\nd: 0\ne: false\n---\n"


def test_half_a_surrogate_pair_can_be_written():
    assert str(Reply({"title": "a\ud83d"}, "b\udc00")).encode() == b'---\ntitle: "a?"\n---\n\nb?'


def test_extra_fields_cannot_replace_the_hosts():
    assert Document("", url="https://a.test/", extra={"url": "x", "price": 2}).fields()["url"] == "https://a.test/"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("https://ann:p@ss@a.test/@me", "https://a.test/@me"), ("ann:pass@a.test", "a.test"), ("https://a.test/@me",) * 2],
)
def test_an_error_never_repeats_a_password(typed, shown):
    assert Reply.of_error(FetchError("No."), typed).fields["url"] == shown


def test_a_wall_is_marked():
    reply = Reply.of_error(BlockedError("A wall.", "Look elsewhere.", "captcha"))
    assert str(reply) == '---\nerror: "A wall."\nblocked: true\nreason: "captcha"\n---\n\nLook elsewhere.'
