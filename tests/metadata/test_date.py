from datetime import date, timedelta

import pytest

HEADING = "<h1>Spring tides</h1>"
TEXT = ("<p>" + "Water rises. " * 20 + "</p>") * 5


@pytest.mark.parametrize(
    ("lang", "written"),
    [
        ("en", "March 4, 2021"),
        ("en", "Thu, Mar. 4th 2021 at 9:15"),
        ("en", "4th of March, 2021"),
        ("en", "04-Mar-2021"),
        ("en", "<i>Mar</i><i>04</i><i>2021</i>"),
        ("en", "<time datetime='2021-03-04T23:30:00-08:00'>last spring</time>"),
        ("en-US", "3/4/21"),
        ("en-GB", "04/03/2021"),
        ("de", "Donnerstag, 4. MÄRZ 2021"),
        ("de", "04.03.2021, 09:15 Uhr"),
        ("fr", "Publié le 4 mars 2021"),
        ("es", "4 de marzo de 2021"),
        ("pt", "4 de março de 2021"),
        ("nl", "4 maart 2021"),
        ("pl", "4 marca 2021"),
        ("cs", "4. 3. 2021"),
        ("fi", "4. maaliskuuta 2021"),
        ("hu", "2021. március 4."),
        ("tr", "4 Mart 2021"),
        ("ru", "4 марта 2021 г."),
        ("el", "4 Μαρτίου 2021"),
        ("ar", "٤ مارس ٢٠٢١"),
        ("hi", "4 मार्च 2021"),
        ("vi", "4 tháng 3 năm 2021"),
        ("zh", "发布时间：2021年03月04日 09:15"),
        ("zh-TW", "民國110年3月4日"),
        ("ja", "２０２１年３月４日"),
        ("ja", "令和3年3月4日"),
        ("ko", "2021년 3월 4일"),
        ("ko", "입력 2021.03.04. 오전 9:15"),
    ],
)
def test_written_forms(read, lang, written):
    assert read(f"{HEADING}<div>{written}</div>", lang=lang).published_date == "2021-03-04"


@pytest.mark.parametrize(
    "value", ["2021-03-04T23:30:00-08:00", "20210304", "1614859200", "1614859200000", "Thu Mar 04 09:15:00 UTC 2021"]
)
def test_machine_forms(read, value):
    assert read(head=f'<meta property="article:published_time" content="{value}">').published_date == "2021-03-04"


@pytest.mark.parametrize("value", ["0001-01-01", "1970-01-01T00:00:00Z", "2021-02-30", "2021", "soon", "9" * 40])
def test_unset_and_impossible_dates(read, value):
    assert read(data={"@type": "Article", "datePublished": value}).published_date is None


@pytest.mark.parametrize(
    ("lang", "host", "written", "expected"),
    [
        ("en", "example.com", "04/03/2021", None),
        ("en", "example.com", "14/03/2021", "2021-03-14"),
        ("de", "example.com", "03/14/2021", "2021-03-14"),
        ("en", "example.co.uk", "04/03/2021", "2021-03-04"),
        ("en-US", "example.co.uk", "04/03/2021", None),
    ],
)
def test_an_ambiguous_date_is_not_guessed(read, lang, host, written, expected):
    assert read(f"{HEADING}<p>{written}</p>", lang=lang, url=f"https://{host}/a").published_date == expected


@pytest.mark.parametrize(
    "body",
    [
        "<p>Version 3.2.14</p>",
        "<p>Joined:</p><p>Thu Mar 4, 2021</p>",
        "<p>The harbour wall, first opened on 4 March 2021, has stood through two winters of storms.</p>",
        "<div class=comment><time datetime=2021-03-04>then</time></div>",
        "<div><h3><a href=/b>Ten more things about sand</a></h3><time datetime=2021-03-04>then</time></div>",
        TEXT + "<p class=date>4 March 2021</p><p class=date>2 March 2021</p>",
        f"<p>{date.today() + timedelta(days=30)}</p>",
    ],
)
def test_other_dates_are_not_the_pages(read, body):
    assert read(HEADING + body).published_date is None


@pytest.mark.parametrize(
    "body",
    [
        HEADING + "<p>Updated 9 June 2022</p><p>Published 4 March 2021</p>",
        HEADING + "<p>Updated: 9 June 2022 | Published: 4 March 2021</p>",
        HEADING + "<p>Updated 4 March 2021</p>",
        "<p>4 March 2021</p>" + HEADING,
        HEADING + TEXT + "<p>Published on 4 March 2021</p>",
        HEADING + TEXT + "<p class=date>4 March 2021</p><p class=date>6 March 2021</p>",
        "<article itemscope itemtype=https://schema.org/Article><meta itemprop=datePublished content=2021-03-04>",
    ],
)
def test_places(read, body):
    assert read(body).published_date == "2021-03-04"


def test_the_address(read):
    assert read(url="https://example.com/2021/03/04/tides").published_date == "2021-03-04"


def test_the_stated_date_stands_unless_the_page_shows_an_earlier_one(read):
    data = {"@type": "Article", "datePublished": "2021-03-04", "dateModified": "2022-06-09"}
    assert read(HEADING + "<p>9 June 2022</p>", data=data).published_date == "2021-03-04"
    assert read(HEADING + "<p>2 May 2019</p>", data=data).published_date == "2019-05-02"
