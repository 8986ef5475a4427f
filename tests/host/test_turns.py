import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from markfetch import Response
from markfetch.pipeline import turns

PAGE = Response.from_text("", "<p>A page.</p>")


def overlaps(response, wait):
    """Whether a second conversion starts while the first is still running."""
    first_began, second_began = threading.Event(), threading.Event()

    def first(_):
        first_began.set()
        return second_began.wait(wait)

    with ThreadPoolExecutor(1) as threads:
        overlapped = threads.submit(turns.in_turn, first, PAGE)
        first_began.wait()
        turns.in_turn(lambda _: second_began.set(), response)
        return overlapped.result()


def test_pages_take_turns(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", 60)
    assert not overlaps(PAGE, wait=0.2)


@pytest.mark.parametrize(("response", "patience"), [(PAGE, 0.01), (Response("", b"%PDF-1.7"), 60)])
def test_a_slow_page_holds_up_neither_pages_for_long_nor_documents_at_all(monkeypatch, response, patience):
    monkeypatch.setattr(turns, "PATIENCE", patience)
    assert overlaps(response, wait=30)
