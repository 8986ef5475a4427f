import pytest

HEADING = "<h1>Spring tides</h1>"
DATED = HEADING + "<p>3 May 2020</p>"


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("By Ada Lind", "Ada Lind"),
        ("By <a href=/a>Ada Lind</a> and <a href=/b>Tom Berg</a>", "Ada Lind, Tom Berg"),
        ("Written by Ada Lind, Senior Editor | 4 min read", "Ada Lind"),
        ("By Ada Lind, MD on May 3, 2020", "Ada Lind, MD"),
        ("May 3, 2020 by J. R. van der Berg", "J. R. van der Berg"),
        ("Posted by ada_92 on 3 May 2020", "ada_92"),
        ("Reviewed by <a href=/author/tom>Tom Berg</a> <span>By Ada Lind</span>", "Ada Lind"),
        ("<span>Book review</span><span>By Ada Lind</span>", "Ada Lind"),
        ("<span class=post-author>Ada Lind</span>", "Ada Lind"),
        ("<span class=author-box><i>Sat</i> <a href=/members/ada.7>ada</a></span>", "ada"),
        ("<span>Ada Lind</span><span>3 May 2020</span>", "Ada Lind"),
        ("Von Jörg Müller und Eva Roth, 3. Mai 2020", "Jörg Müller, Eva Roth"),
        ("Par Élise d'Arcy le 3 mai 2020", "Élise d'Arcy"),
        ("Por María de la Cruz", "María de la Cruz"),
        ("Di Anna Rossi", "Anna Rossi"),
        ("Door Joris de Vries", "Joris de Vries"),
        ("Автор: Анна Петрова", "Анна Петрова"),
        ("Yazar: Ayşe Demir", "Ayşe Demir"),
        ("بقلم: ليلى حسن", "ليلى حسن"),
        ("2020年5月3日 作者：王小明 来源：海洋网", "王小明"),
        ("文／山田 花子", "山田 花子"),
        ("<span class=byline>김민수 기자</span>", "김민수"),
    ],
)
def test_bylines(read, byline, author):
    assert read(f"{HEADING}<div>{byline}</div>").author == author


@pytest.mark.parametrize(
    "body",
    [
        DATED + "<p>By the end of May the water is warm.</p>",
        DATED + "<p>Photo by Tom Berg</p>",
        DATED + "<figure><figcaption>By Tom Berg</figcaption></figure>",
        DATED + "<p>Reviewed by <a href=/author/tom>Tom Berg</a></p>",
        DATED + "<div class=comments><span class=author>Tom Berg</span></div>",
        DATED + "<div><h2><a href=/b>Ten more things about sand</a></h2><p>By Tom Berg</p></div>",
        DATED + "<div itemscope itemtype=https://schema.org/Book><meta itemprop=author content='Tom Berg'></div>",
        HEADING + "<p>By continuing, you accept our terms.</p>",
        HEADING + "<p>Sort <b>by</b> Lowest Price</p>",
        HEADING + "<a href=/topics/sea>Marine Life</a> <span>3 May 2020</span>",
    ],
)
def test_other_people_and_other_words_are_not_the_author(read, body):
    assert read(body).author is None


@pytest.mark.parametrize(
    ("author", "expected"),
    [
        ("Ada Lind", "Ada Lind"),
        ("By Ada Lind", "Ada Lind"),
        ("Von Miller", "Von Miller"),
        ("Meet Patel", "Meet Patel"),
        ({"@id": "#ada"}, "Ada Lind"),
        ([{"name": "Ada Lind"}, "Tom Berg", {"name": "Ada Lind"}], "Ada Lind, Tom Berg"),
        ({"givenName": "Ada", "familyName": "Lind"}, "Ada Lind"),
        ({"name": [{"@value": "Ada O&#039;Lind"}]}, "Ada O'Lind"),
        ("https://example.com/people/ada", None),
        ("admin", None),
        ("{{ author }}", None),
        ({"@id": "#nobody"}, None),
    ],
)
def test_json_ld_authors(read, author, expected):
    graph = [{"@type": "Article", "author": author}, {"@type": "Person", "@id": "#ada", "name": "Ada Lind"}]
    assert read(data={"@graph": graph}).author == expected


def test_a_long_list_of_a_papers_authors_is_cut_short(read):
    head = "".join(f'<meta name="citation_author" content="Lind{letter}, Ada">' for letter in "abcdefghijklmn")
    author = read(head=head).author
    assert author.startswith("Ada Linda, Ada Lindb, ")
    assert author.endswith("Ada Lindl et al.")


def test_the_byline_outranks_the_uploading_account(read):
    assert read(HEADING + "<p>By Ada Lind</p>", head='<meta name="author" content="Web Team">').author == "Ada Lind"


def test_a_byline_that_names_only_the_first_author_does_not_shorten_the_list(read):
    data = {"@type": "Article", "author": ["Ada Lind", "Tom Berg"]}
    assert read(HEADING + "<p>By Ada Lind</p>", data=data).author == "Ada Lind, Tom Berg"


def test_the_site_is_the_author_only_of_a_dated_page_that_names_nobody_else(read):
    head = '<meta name="author" content="Shore Notes"><meta property="og:site_name" content="Shore Notes">'
    assert read(HEADING, head=head).author is None
    assert read(DATED, head=head).author == "Shore Notes"
    assert read(DATED + "<p class=author>Ada Lind</p>", head=head).author == "Ada Lind"


def test_a_products_maker_and_reviewers_are_not_the_author(read):
    data = [{"@type": "Product", "name": "Tide clock"}, {"@type": "Review", "author": "Tom Berg"}]
    assert read("<h1>Tide clock</h1><p>By Acme Clocks</p>", data=data).author is None


def test_a_front_page_has_no_author_or_date_from_its_first_story(read):
    found = read(DATED + "<p>By Ada Lind</p>", url="https://example.com/")
    assert (found.author, found.published_date) == (None, None)


def test_an_author_box_under_the_text(read):
    text = ("<p>" + "Water rises. " * 20 + "</p>") * 5
    assert read(DATED + text + "<div class=authorBox><h4>About Ada Lind</h4></div>").author == "Ada Lind"
