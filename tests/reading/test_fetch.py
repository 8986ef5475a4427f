"""`web_fetch`: outlines, sections, fragments and queries."""

import json
import re

import pytest

from document_files import pdf, text
from markfetch import Document
from markfetch.reading import excerpts

FILLER = "The harbour office keeps a record of every vessel that passes the outer mark. " * 6


def manual(count=40, level="##"):
    sections = (f"{level} Topic {n}\n\nFact {n} stands here. {FILLER}" for n in range(1, count + 1))
    return "\n\n".join(["# Manual", "How to run a harbour.", *sections])


GUIDE = f"""# Guide

## Install

{FILLER}

### Linux

Use the package.

### Options

Set `max_retries_total` and `min_retries` with care; retries are capped at a max.

## Usage

{FILLER}

### Options

`max\\_retries` is how often a request is sent again.

## Café hours

Lighthouse keepers drink espresso at dawn."""


async def test_a_page_of_up_to_12000_characters_is_whole(tool, markdown):
    text = manual()[:11_999] + "."
    answer = await tool("web_fetch", markdown(text))
    assert answer.body == text
    assert {"url", "word_count", "extraction_method", "total_chars"} <= answer.fields.keys()
    assert "nextIndex" not in answer.fields


async def test_a_long_page_gives_its_opening_and_outline_and_views_cost_no_download(tool, markdown, site):
    url = markdown(manual())
    answer = await tool("web_fetch", url)
    assert answer.fields["view"] == "outline"
    assert answer.body.startswith(manual()[: answer.fields["nextIndex"]].rstrip())
    handle, size = re.search(r"\[(s\d+)\] Topic 33 \((\d+)\)", answer.body).groups()
    section = await tool("web_fetch", url, section=handle)
    assert section.body.startswith("## Topic 33\n")
    assert len(section.body) == int(size)
    await tool("web_fetch", url, query="fact 7")
    assert len(site.hits("/page")) == 1


async def test_2000_headings_fit_and_all_can_be_listed(tool, markdown):
    url = markdown(manual(2000))
    answer = await tool("web_fetch", url)
    assert len(answer.text) <= 12_000
    assert answer.fields["headings"].endswith("of 2001")
    assert "outline=true" in answer.fields["more"]
    handles, start = [], 0
    while start is not None:
        answer = await tool("web_fetch", url, outline=True, start_index=start)
        assert len(answer.text) <= 12_000
        handles += re.findall(r"\[s(\d+)\]", answer.body)
        start = answer.fields.get("nextIndex")
    assert handles == [str(n) for n in range(1, 2002)]


async def test_a_crowded_outline_keeps_every_outer_heading(tool, markdown):
    text = "\n\n".join(f"## Chapter {n}\n\n" + "### Small\n\nText.\n\n" * 100 for n in range(20))
    answer = await tool("web_fetch", url := markdown(text))
    assert len(re.findall(r"\] Chapter", answer.body)) == 20
    assert (await tool("web_fetch", url, section="Chapter 19", outline=True)).body.count("] Small") == 100


async def test_a_long_page_without_headings_gives_its_first_part(tool, markdown):
    text = "\n\n".join(["# Only a title", *[FILLER.strip()] * 60])
    answer = await tool("web_fetch", markdown(text))
    assert answer.body == text[: answer.fields["nextIndex"]]
    assert 11_000 < len(answer.text) <= 12_000


@pytest.mark.parametrize("section", [None, "Manual"])
async def test_paging_adds_up(tool, markdown, section):
    url, start, seen = markdown(text := manual().strip()), 0, ""
    while start is not None:
        answer = await tool("web_fetch", url, start_index=start, max_chars=2000, section=section)
        assert len(answer.text) <= 2000
        seen, start = seen + answer.body, answer.fields.get("nextIndex")
    assert seen == text
    past = await tool("web_fetch", url, start_index=len(text))
    assert past.is_error
    assert "past the end" in past.text


async def test_the_operators_cap_limits_a_reply_and_not_the_document(make_tools, markdown):
    tool, url = make_tools(extract={"max_content_chars": 1000}), markdown(manual(10))
    for arguments in ({}, {"max_chars": 50_000}):
        answer = await tool("web_fetch", url, **arguments)
        assert len(answer.text) <= 1000 < answer.fields["total_chars"]


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("install", "## Install"),
        ("## Usage", "## Usage"),
        ("[s3]", "### Linux"),
        ("Guide > Usage > Options [s6]", "### Options\n\n`max"),
        ("Usage > Options", "### Options\n\n`max"),
        ("#cafe-hours", "## Café"),
        ("options-1", "### Options\n\n`max"),
        ("hours", "## Café"),
    ],
)
async def test_ways_to_name_a_section(tool, markdown, name, first):
    assert (await tool("web_fetch", markdown(GUIDE), section=name)).body.startswith(first)


async def test_a_section_has_its_subsections_and_names_its_namesakes(tool, markdown):
    url = markdown(GUIDE)
    assert (await tool("web_fetch", url, section="Install")).body == GUIDE[GUIDE.index("## Ins") : GUIDE.index("## Us")]
    assert (await tool("web_fetch", url, section="Options")).fields["also_matching"] == "s6"


@pytest.mark.parametrize("name", ["Billing", "s99"])
async def test_an_unknown_section_gives_the_outline(tool, markdown, name):
    answer = await tool("web_fetch", markdown(GUIDE), section=name)
    assert answer.fields["view"] == "no_match"
    assert f"No section matches '{name}'" in answer.body
    assert "[s5] Usage" in answer.body


async def test_fragments(tool, site):
    body = "".join(
        f"<h2 id=h{n}>Part {n}</h2><p>{FILLER}<p id='é {n}'>The mark of part {n} is on this line.</p>" for n in range(4)
    )
    url = site.serve("/a", f"<title>T</title><main><h1>T</h1>{body}</main>")
    for fragment in ("h2", "%C3%A9%202"):
        answer = await tool("web_fetch", f"{url}#{fragment}")
        assert re.findall(r"Part \d", answer.body) == ["Part 2"]
    assert (await tool("web_fetch", f"{url}#top")).text == (await tool("web_fetch", url)).text
    assert len(site.hits("/a")) == 1


async def test_an_id_deep_in_a_long_section_is_in_the_reply(tool, site):
    filler = "".join(f"<p>{n} {FILLER}</p>" for n in range(60))
    url = site.serve(
        "/a", f"<main><h1>T</h1><h2>Functions</h2>{filler}<p id=join>join() puts paths together.</p></main>"
    )
    answer = await tool("web_fetch", f"{url}#join")
    assert answer.body.startswith("join() puts")
    assert answer.fields["section_starts_at"] == len("# T\n\n")


async def test_a_numbered_page(web):
    text = "# Report\n\nOne.\n\nTwo.\n\nThree."
    document = Document(text, anchors={"page=1": 0, "page=2": text.index("Two"), "page=3": text.index("Three")})
    assert (await web.view(document, section="#page=2")).markdown == "Two.\n\n"
    assert (await web.view(document, section="Page 2")).markdown == "Two.\n\n"


async def test_a_page_that_is_not_there_is_said(tool, site):
    url = site.serve("/a.pdf", pdf(*(text(72, 300, f"{word} {FILLER[:60]}") for word in ("One", "Two"))))
    for fragment in ("page=2", "Page=02", "zoom=100&page=2"):
        answer = await tool("web_fetch", f"{url}#{fragment}")
        assert answer.body.startswith("<!-- page 2 -->")
        assert "note" not in answer.fields
    answer = await tool("web_fetch", f"{url}#page=9")
    assert answer.fields["note"] == "There is no page 9: the pages are 1 to 2."
    assert answer.body == (await tool("web_fetch", url)).body
    assert (await tool("web_fetch", url, section="page 0")).body.startswith("There is no page 0: the pages are 1 to 2.")


@pytest.mark.parametrize("budget", [500, 900, 6000])
async def test_a_passage_of_a_pdf_names_its_page(web, budget):
    pages = [f"<!-- page {n} -->\n\n{FILLER}\n\n{FILLER}\n\nFact {n} stands. {FILLER}" for n in range(1, 30)]
    view = await web.view(Document("\n\n".join(pages)), query="Fact 17", max_chars=budget)
    assert re.findall(r"<!-- page (\d+)", view.markdown.partition("Fact 17")[0])[-1] == "17"
    assert len(str(view.reply())) <= budget


async def test_passages_are_in_page_order_under_their_paths(tool, markdown):
    answer = await tool("web_fetch", markdown(GUIDE), query="espresso lighthouse package linux")
    assert answer.body == (
        "### Install > Linux [s3]\n\nUse the package.\n\n"
        "### Café hours [s7]\n\nLighthouse keepers drink espresso at dawn."
    )


@pytest.mark.parametrize("name", ["max_retries", "os.path.join", "--dry-run", "getElementById", "C++", "E501", "x"])
async def test_an_identifier_beats_its_lookalikes(web, name):
    near = f"{name}_total, my_{name} and {re.sub(r'[^A-Za-z0-9]+', ' ', name)}s. {FILLER}"
    paragraphs = [near] * 60 + [f"Here `{name}` is defined. {FILLER}"] + [near] * 60
    view = await web.view(Document("\n\n".join(paragraphs)), query=name, max_chars=1200)
    assert f"`{name}` is defined" in view.markdown


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("灯塔有多高", "这座灯塔高四十米。"),
        ("東京の人口", "東京には多くの人口が集中している。"),
        ("등대 높이", "이 등대의 높이는 40미터이다."),
        ("ประภาคารสูงเท่าไร", "ประภาคารแห่งนี้สูงสี่สิบเมตร"),
        ("высота маяка", "Высоту маяков измеряют в метрах."),
        ("ISIK yuksekligi", "Işık yüksekliği kırk metredir."),
        ("ｒｅｓｕｍｅ", "Send a re\u0301sume\u0301."),
        ("Python版本", "需要Python的最新版本。"),
    ],
)
async def test_scripts_and_spellings(web, query, sentence):
    view = await web.view(Document(f"{manual(5)}\n\n## More\n\n{sentence}"), query=query)
    assert view.markdown.endswith(sentence)
    assert "harbour" not in view.markdown


@pytest.mark.parametrize("query", ["quantum chromodynamics", "How do I bake the sourdough?", "???", "灯塔"])
async def test_nothing_relevant(tool, markdown, query):
    answer = await tool("web_fetch", markdown(GUIDE), query=query)
    assert answer.fields["view"] == "no_match"
    assert answer.body.startswith("Nothing in this page is relevant")


async def test_a_short_page_comes_whole_when_no_word_matches(tool, markdown):
    short = await tool("web_fetch", markdown("# Lamp\n\nYours for $40."), query="what is the price")
    assert short.body.endswith("here is all of it.\n\n# Lamp\n\nYours for $40.")
    long = await tool("web_fetch", markdown(manual(), "/long"), query="what is the price")
    assert "## Outline" in long.body
    assert FILLER not in long.body


async def test_a_query_costs_less_than_the_page_and_a_weak_one_less_still(tool, markdown):
    url = markdown(manual())
    good, more = [await tool("web_fetch", url, query="fact stands", max_chars=size) for size in (None, 20_000)]
    assert 5000 < len(good.text) <= 6000 < len(more.text)
    text = "\n\n".join(f"## Part {n}\n\n{FILLER} {'Puffin.' * (n % 8 == 0)}" for n in range(80))
    weak = await tool("web_fetch", markdown(text, "/weak"), query="puffin volcano")
    assert weak.fields["match"]
    assert weak.body.count("Puffin") == 4


async def test_passages_keep_a_product_s_price(web):
    view = await web.view(Document(manual(), extra={"price": "40 USD"}), query="fact 7")
    assert view.fields()["price"] == "40 USD"


async def test_fresh_replaces_the_cached_page(tool, markdown):
    await tool("web_fetch", url := markdown("Old."))
    markdown("New.")
    assert [(await tool("web_fetch", url, fresh=fresh)).body for fresh in (None, True, None)] == [
        "Old.",
        "New.",
        "New.",
    ]


async def test_a_query_within_a_section(tool, markdown):
    answer = await tool("web_fetch", markdown(GUIDE), query="retries", section="Install")
    assert "min_retries" in answer.body
    assert "sent again" not in answer.body


async def test_a_row_of_a_long_table_comes_with_its_header(web):
    rows = [f"| port{n} | {n} |" for n in range(900)]
    rows[700] = "| Valparaiso | 12 |"
    view = await web.view(
        Document("\n".join(["| Port | Depth |\n|---|---|", *rows])), query="valparaiso", max_chars=600
    )
    assert view.markdown.startswith("| Port | Depth |\n|---|---|\n")
    assert "| Valparaiso | 12 |" in view.markdown


@pytest.mark.parametrize("budget", [500, 700, 3000])
@pytest.mark.parametrize(
    "asked", [{}, {"query": "fact harbour"}, {"section": "Topic"}, {"section": "z" * 99}, {"outline": True}]
)
async def test_every_view_fits_whatever_the_metadata(web, asked, budget):
    text = manual().replace("Topic 1\n", f"Topic {'long ' * 60}\n")
    document = Document(text, "https://example.com/" + "a" * 300, title='"' * 900, notes=("Mind this. " * 50,))
    view = await web.view(document, max_chars=budget, **asked)
    assert view.markdown
    assert len(str(view.reply())) <= budget


def test_excerpts_share_one_budget():
    documents = [Document(manual()), Document("Nothing of the kind."), Document(f"{FILLER * 3} Fact 7 is disputed.")]
    found = excerpts(documents, "fact 7", 900)
    assert sum(map(len, found)) <= 900
    assert "Fact 7 stands" in found[0]
    assert found[1] == ""
    assert "Fact 7 is disputed" in found[2]
    assert excerpts([], "fact", 900) == []
    assert excerpts([Document("")], "fact", 900) == [""]


async def test_a_text_too_large_to_keep_indexed_is_still_searched(web, monkeypatch):
    monkeypatch.setattr("markfetch.reading.grams.MAX_KEPT_CHARS", 1000)
    monkeypatch.setattr("markfetch.reading.grams.SHARD_CHARS", 700)
    view = await web.view(Document(f"😀 {manual()}"), query="Fact 38", max_chars=900)
    assert "Fact 38 stands" in view.markdown


async def test_python_gives_whole_documents_unless_asked(web, markdown):
    url = markdown(text := manual().strip())
    assert (await web.fetch(url)).markdown == text
    part = await web.fetch(url, max_chars=1000)
    assert (part.kind, part.markdown, part.whole.markdown) == ("part", text[: part.next_index], text)
    assert (await web.fetch(f"{url}#topic-3")).markdown.startswith("## Topic 3\n")


async def test_answers_are_found_in_eight_languages(web, shared):
    import tarfile

    with tarfile.open(shared / "corpus" / "questions.tar.xz") as archive:
        files = {
            member.name.rpartition("/")[2]: archive.extractfile(member).read() for member in archive if member.isfile()
        }
    for label in map(json.loads, files["labels.jsonl"].splitlines()):
        document, questions = web.extract(files[f"{label['id']}.html"], label["url"]), label["questions"][::6]
        views = [await web.view(document, query=each["question"], max_chars=3000) for each in questions]
        found = sum(each["answer"].strip() in view.markdown for each, view in zip(questions, views, strict=True))
        # A sixth of the questions, so the bound allows for chance. benchmarks/reading.py asks them all.
        assert found / len(questions) >= 0.92, label["id"]


async def test_a_section_by_handle_does_not_repeat_the_metadata(web):
    document = Document(GUIDE, language="en")
    assert "language" in (await web.view(document, section="Install")).fields()
    assert "language" not in (await web.view(document, section="s2")).fields()


async def test_repeated_headings_are_listed_with_their_first_words(web):
    posts = "".join(f"## Re: Tides\n\nBy [{name}](/u/{name}).\n\n### Notes\n\n" for name in ("Ann", "Bo", "Cy"))
    lines = (await web.view(Document(posts), outline=True)).markdown.splitlines()
    assert lines[4].startswith("- [s3] Re: Tides: By Bo.")
    assert re.fullmatch(r"  - \[s4\] Notes \(\d+\)", lines[5])
