import json

import pytest

from chromium import require_browser
from markfetch import BlockedError, FetchError, Markfetch, PolicyError, Settings
from markfetch.testing import FakeBrowser
from markfetch_sites.reddit.targets import target_of

JSON = "application/json"
URL = "https://www.reddit.com/r/cats/comments/abc/why/"
PATH = "/r/cats/comments/abc"
CHALLENGE = '<title>Please wait for verification</title><form><input type="hidden" name="js_challenge"></form>'
EXPECTED = """\
# Why \\*boxes\\*?

**ann** · r/cats · 42 points · 9 comments · 2026-01-02

They **love** them.

## Comments

- **bob** · 7 points · 2026-01-02
  Warmth.
  - **ann** (OP) · 1 point · 2026-01-02
    Thanks!
  - [5 more replies not shown](https://www.reddit.com/r/cats/comments/abc/comment/c1/)
- **cy** · -2 points · 2026-01-02
  Ambush."""


def listing(*children, after=None):
    return {"kind": "Listing", "data": {"children": list(children), "after": after}}


def comment(id, author, score, body, *replies):
    data = {"id": id, "author": author, "score": score, "body": body, "created_utc": 1767355200.0}
    return {"kind": "t1", "data": data | {"replies": listing(*replies) if replies else ""}}


POST = {
    "kind": "t3",
    "data": {
        "title": "Why *boxes*?",
        "author": "ann",
        "subreddit": "cats",
        "score": 42,
        "num_comments": 9,
        "created_utc": 1767355200.0,
        "permalink": f"{PATH}/why/",
        "is_self": True,
        "selftext": "They **love** them.",
    },
}
MORE = {"kind": "more", "data": {"count": 5}}
COMMENTS = (
    comment("c1", "bob", 7, "Warmth.", comment("c2", "ann", 1, "Thanks!"), MORE),
    comment("c3", "cy", -2, "Ambush."),
)
THREAD = json.dumps([listing(POST), listing(*COMMENTS)])


def redlib_comment(id, author, score, body, replies=""):
    return (
        f'<div id="{id}" class="comment"><div class="comment_left"><p class="comment_score" title="{score}">x</p></div>'
        f'<details class="comment_right"><summary><a class="comment_author">u/{author}</a>'
        '<a class="created" title="Jan 02 2026, 12:00:00 UTC">1d</a></summary>'
        f'<div class="comment_body"><div class="md"><p>{body}</p></div></div>'
        f'<blockquote class="replies">{replies}</blockquote></details></div>'
    )


REDLIB_POST = (
    '<p><a class="post_subreddit">r/cats</a><a class="post_author">u/ann</a>'
    '<span class="created" title="Jan 02 2026, 12:00:00 UTC">1d</span></p>'
    f'<h1 class="post_title"><a href="{PATH}/why/">Why *boxes*?</a></h1><div class="post_score" title="42">42</div>'
    '<div class="post_body"><div class="md"><p>They <strong>love</strong> them.</p></div></div>'
)
DEEPER = f'<a class="deeper_replies" href="{PATH}/comment/c1/">More replies (5)</a>'
REDLIB = (
    f'<div class="post highlighted">{REDLIB_POST}</div><p id="comment_count">9 comments</p><div class="thread">'
    + redlib_comment("c1", "bob", 7, "Warmth.", redlib_comment("c2", "ann", 1, "Thanks!") + DEEPER)
    + f'</div><div class="thread">{redlib_comment("c3", "cy", -2, "Ambush.")}</div>'
)


def shreddit_comment(id, author, score, depth, body, replies=""):
    return (
        f'<shreddit-comment thingid="t1_{id}" author="{author}" score="{score}" depth="{depth}" '
        f'created="2026-01-02T12:00:00+0000" permalink="{PATH}/comment/{id}/">'
        + (f'<div slot="comment"><p>{body}</p></div>' if body else "")
        + f"{replies}</shreddit-comment>"
    )


SHREDDIT_POST = (
    f'<shreddit-post id="t3_abc" post-title="Why *boxes*?" author="ann" score="42" comment-count="9" '
    f'permalink="{PATH}/why/" '
    f'content-href="{URL}" subreddit-prefixed-name="r/cats" created-timestamp="2026-01-02T12:00:00+0000">'
    '<div slot="text-body"><p>They <strong>love</strong> them.</p></div></shreddit-post>'
)
PARTIAL = '<faceplate-partial src="/svc/shreddit/more-comments/x"><button>5 more replies</button></faceplate-partial>'
SHREDDIT = (
    SHREDDIT_POST
    + shreddit_comment("c1", "bob", 7, 0, "Warmth.", shreddit_comment("c2", "ann", 1, 1, "Thanks!") + PARTIAL)
    + shreddit_comment("c3", "cy", -2, 0, "Ambush.")
)


@pytest.fixture
def reddit(web_with, site):
    return lambda *more, policy=None, **extract: web_with(
        "reddit", *more, extract={"reddit_url": site.url, **extract}, policy=policy or {}
    )


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("https://old.reddit.com/r/cats/comments/abc/why/?utm_source=x", PATH),
        ("https://redd.it/abc", "/comments/abc"),
        ("https://www.reddit.com/r/cats/comments/abc/why/c1/", f"{PATH}/comment/c1"),
        ("https://www.reddit.com/r/cats/comments/abc/comment/c1/", f"{PATH}/comment/c1"),
        ("https://reddit.com/u/ann/comments", "/user/ann/comments"),
        ("https://reddit.com/r/a+b/top/?t=week", "/r/a+b/top"),
        ("https://reddit.com/", ""),
        ("https://i.redd.it/abc.png", None),
        ("https://www.reddit.com/r/cats/wiki/index", None),
        ("https://www.reddit.com/r/cats/comments/abc/why.json", None),
        ("https://www.reddit.com/r/cats/../../settings", None),
        ("https://www.reddit.com/message/inbox", None),
    ],
)
def test_urls(url, path):
    assert getattr(target_of(url), "path", None) == path


@pytest.mark.parametrize("tier", ["json", "mirror", "browser"])
async def test_every_tier_gives_the_same_thread(reddit, site, make_site, tier):
    mirror = make_site("127.0.0.2")  # Not an allowed host, but the operator's own.
    site.serve(
        f"{PATH}/.json", *((THREAD,) if tier == "json" else ()), type=JSON, status=200 if tier == "json" else 500
    )
    mirror.serve(f"{PATH}/", REDLIB, status=200 if tier == "mirror" else 502)
    document = await reddit(FakeBrowser(SHREDDIT), reddit_mirror=mirror.url).fetch(URL)
    assert (document.markdown, document.extraction_method) == (EXPECTED, f"reddit+{tier}")
    assert document.notes == ("3 of 9 comments are shown; the others were cut off or removed.",)
    assert (document.author, document.rendered) == ("ann", tier == "browser")


async def test_a_real_browser_passes_the_script_challenge(web_with, site):
    require_browser()
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", type="text/plain")
    site.serve(f"{PATH}/.json", status=403)
    site.serve(f"{PATH}/", f"{CHALLENGE}<script>setTimeout(() => location.search = 'solved', 200)</script>")
    site.serve(f"{PATH}/?solved", SHREDDIT)
    browser = {"engine": "playwright", "sandbox": False, "launch_timeout": 90, "timeout": 90}
    extract = {"reddit_url": site.url, "reddit_session": "old"}
    document = await web_with("reddit", "playwright", extract=extract, browser=browser).fetch(URL)
    assert (document.markdown, document.extraction_method) == (EXPECTED, "reddit+browser")


async def test_a_saved_page_and_a_deleted_comment_with_replies(reddit):
    page = SHREDDIT_POST + shreddit_comment("c1", "", "", 0, "", shreddit_comment("c2", "bob", 1, 1, "Still here."))
    assert reddit().extract(page, URL).markdown.count("Still here.") == 1


async def test_robots_txt_refuses_and_says_what_to_configure(reddit, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", type="text/plain")
    browser = FakeBrowser(SHREDDIT)
    with pytest.raises(PolicyError, match=r"robots\.txt.*MARKFETCH_REDDIT_SESSION.*MARKFETCH_REDDIT_MIRROR"):
        await reddit(browser).fetch(URL)
    assert ([seen.path for seen in site.seen], browser.requests) == (["/robots.txt"], [])


@pytest.mark.parametrize(
    "extract",
    [
        {"reddit_session": '"s3"'},
        {"reddit_cookies": "Cookie: reddit_session=s3"},
        {"domain_overrides": {"reddit.com": {"cookies": {"reddit_session": "s3"}, "engine": "native"}}},
    ],
)
async def test_cookies_are_sent_and_override_robots_txt(reddit, site, extract):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", type="text/plain")
    site.serve(f"{PATH}/.json", THREAD, type=JSON)
    assert (await reddit(**extract).fetch(URL)).credentialed
    assert site.seen[-1].headers["cookie"] == "reddit_session=s3"


async def test_in_strict_mode_only_the_mirror_is_used_and_it_gets_no_cookie(reddit, site, make_site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", type="text/plain")
    mirror = make_site()
    mirror.serve(f"{PATH}/", REDLIB)
    web = reddit(policy={"compliance_mode": "strict"}, reddit_session="s3", reddit_mirror=mirror.url)
    document = await web.fetch(URL)
    assert (document.extraction_method, len(document.notes)) == ("reddit+mirror", 1)
    assert not site.hits(f"{PATH}/.json")
    assert "cookie" not in mirror.seen[0].headers


async def test_short_names(site):
    site.serve(f"{PATH}/.json", THREAD, type=JSON)
    environ = {"FORAGE_REDDIT_SESSION": "a", "MARKFETCH_REDDIT_TOKEN_V2": "b", "MARKFETCH_ALLOW_HOSTS": "127.0.0.1"}
    async with Markfetch(Settings(environ=environ, extract={"reddit_url": site.url}), ["reddit"]) as web:
        await web.fetch(URL)
    assert site.seen[-1].headers["cookie"] == "reddit_session=a; token_v2=b"


@pytest.mark.parametrize("reply", [{"status": 403}, {"status": 429, "headers": {"x-ratelimit-reset": "247"}}, {}])
async def test_closed_tiers_are_remembered(reddit, kit, site, reply):
    site.serve(f"{PATH}/.json", CHALLENGE, **reply)
    kit.serve(f"https://www.reddit.com{PATH}/why/", CHALLENGE)
    browser = FakeBrowser(CHALLENGE)
    web = reddit(browser)
    with pytest.raises(BlockedError, match=r"JSON: .* Browser: .*Do not retry.*MARKFETCH_REDDIT_SESSION"):
        await web.fetch(URL)
    asked = len(site.seen)
    with pytest.raises(BlockedError, match="not tried again"):
        await web.fetch("https://www.reddit.com/r/dogs")
    assert (len(site.seen), len(browser.requests)) == (asked, 1)


async def test_expired_cookies_are_reported_when_another_tier_answers(reddit, site):
    site.serve(f"{PATH}/.json", status=403)
    assert "expired" in (await reddit(FakeBrowser(SHREDDIT), reddit_session="old").fetch(URL)).notes[0]


async def test_malformed_json_falls_to_the_generic_page(reddit, site, generic):
    site.serve(f"{PATH}/.json", '[{"data": {}}]', type=JSON)
    document = await reddit().fetch(generic(URL))
    assert "generic page has plenty" in document.markdown
    assert "The reddit handler failed" in document.notes[0]


@pytest.mark.parametrize(("status", "reason", "says"), [(403, "private", "is private"), (404, None, "no such page")])
async def test_a_missing_page_closes_no_tier(reddit, site, status, reason, says):
    site.serve("/r/secret/.json", json.dumps({"error": status, "reason": reason}), status=status, type=JSON)
    site.serve(f"{PATH}/.json", THREAD, type=JSON)
    web = reddit()
    with pytest.raises(FetchError, match=says):
        await web.fetch("https://www.reddit.com/r/secret")
    assert (await web.fetch(URL)).markdown == EXPECTED


async def test_the_mirrors_error_page_is_no_thread(reddit, make_site):
    mirror = make_site()
    mirror.serve(f"{PATH}/", '<div id="error"><h1>Failed to parse page JSON data</h1></div>', status=404)
    web = reddit(reddit_mirror=mirror.url)
    for _ in range(2):
        with pytest.raises(BlockedError, match="Mirror: It says: Failed to parse"):
            await web.fetch(URL)
    assert len(mirror.seen) == 1


@pytest.mark.parametrize("tier", ["json", "mirror", "browser"])
async def test_share_links(reddit, site, make_site, tier):
    mirror = make_site()
    if tier == "json":
        site.serve("/r/cats/s/Xy1", status=301, headers={"location": f"{URL}?share_id=1"})
        site.serve(f"{PATH}/.json", THREAD, type=JSON)
    elif tier == "mirror":
        mirror.serve("/r/cats/s/Xy1", status=302, headers={"location": f"{PATH}/why/"})
        mirror.serve(f"{PATH}/why/", REDLIB)
    web = reddit(FakeBrowser(SHREDDIT, URL), reddit_mirror=mirror.url)
    document = await web.fetch("https://www.reddit.com/r/cats/s/Xy1")
    assert (document.markdown, document.extraction_method) == (EXPECTED, f"reddit+{tier}")


@pytest.mark.parametrize("tier", ["json", "mirror", "browser"])
async def test_listings_lead_to_the_next_page(reddit, site, make_site, tier):
    mirror = make_site()
    page = json.dumps(listing(POST, after="t3_abc"))
    site.serve("/r/cats/top/.json", page, type=JSON, status=200 if tier == "json" else 500)
    counted = '<a class="post_comments" title="9 comments">9</a>'
    posts = f'<div id="posts"><div class="post" id="abc">{REDLIB_POST}{counted}</div></div>'
    mirror.serve("/r/cats/top/", f'{posts}<footer><a href="?after=t3_abc">NEXT</a></footer>' * (tier == "mirror"))
    document = await reddit(FakeBrowser(SHREDDIT_POST), reddit_mirror=mirror.url).fetch("reddit.com/r/cats/top?t=week")
    assert document.extraction_method == f"reddit+{tier}"
    assert document.markdown == (
        f"# r/cats/top\n\n- [Why \\*boxes\\*?]({URL}) · **ann** · r/cats · 42 points · 9 comments · 2026-01-02\n"
        "  They **love** them.\n\n[Next page](https://www.reddit.com/r/cats/top/?t=week&after=t3_abc)"
    )


async def test_an_empty_listing(reddit, site):
    site.serve("/user/ann/.json", json.dumps(listing()), type=JSON)
    assert (await reddit().fetch("https://reddit.com/u/ann")).markdown == "# u/ann\n\nThere are no posts here."


@pytest.mark.parametrize(
    ("name", "path", "expected"),
    [
        ("thread_large", PATH, "  - **Lommo97** · 699 points · 2015-08-17\n    Better than being"),
        ("thread_large", PATH, "[1 more reply not shown](https://www.reddit.com/r/funny/comments/3hahrw/comment/"),
        ("thread_small", PATH, "## Comments"),
        ("thread_continue", f"{PATH}/comment/c1", "## Comments"),
        ("comment_permalink", f"{PATH}/comment/c1", "## Comments"),
        ("listing_hot", "/r/cats", "**orangejulius** · r/AskReddit · 1,382 points · 433 comments"),
        ("user_overview", "/user/spez", "- Comment on ["),
        ("search", "/r/cats/search", "- ["),
    ],
)
async def test_recorded_json(reddit, site, recorded, name, path, expected):
    site.serve(f"{path}/.json", recorded(f"reddit/{name}.json"), type=JSON)
    assert expected in (await reddit().fetch(f"https://www.reddit.com{path}")).markdown


async def test_recorded_shreddit_comments(reddit, recorded):
    markdown = (
        reddit().extract(SHREDDIT_POST.encode() + recorded("reddit/shreddit_comments_trimmed.html"), URL).markdown
    )
    assert "\n    - **heythereyou01** · 1 point · 2026-05-19\n      Hey I PM" in markdown


@pytest.mark.parametrize("name", ["js_challenge", "network_policy_block"])
async def test_recorded_walls(reddit, kit, recorded, name):
    kit.serve("https://www.reddit.com/r/cats/wiki/index", recorded(f"reddit/{name}.html"))
    with pytest.raises(BlockedError):
        await reddit().fetch("https://www.reddit.com/r/cats/wiki/index")
