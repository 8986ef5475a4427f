"""What each vendor's wall looks like."""

import re
from dataclasses import dataclass

import turbohtml

from markfetch import Block, Response

# Characters of visible text. A vendor's own markup allows for a wordy page; mere phrases do not.
_WORDY = 2500
_SHORT = 700
_BARE = 100
_REFUSALS = (202, 401, 403, 405, 406, 429, 503)
# A CAPTCHA beside any of these protects a form, and not the page.
_FORM_FIELDS = (
    "input[type=password], input[type=email], input[type=tel], input[name*=mail i], input[name*=user i], "
    "textarea:not([name*=captcha i])"
)
_WIDGETS = (
    ".g-recaptcha:not([data-size=invisible]), "
    ".h-captcha, .cf-turnstile, .frc-captcha, .geetest_holder, .smart-captcha, altcha-widget, "
    "iframe[src*=captcha i]:not([src*=invisible]), iframe[src*='challenges.cloudflare.com'], form[action*=captcha i], "
    "form img[src*=captcha i]"
)
_PUZZLE = re.compile(r"[-+*/!()\[\]]{10,}")
_ASKS_FOR_PROOF = re.compile(
    r"(?:verify|confirm|prove|make sure|making sure|check)(?:ing)? (?:that |if )?you(?: are|['’]re) (?:a )?"
    r"(?:human|not a (?:ro)?bot)|are you a (?:human|robot)\?|(?:checking|verifying) your browser"
    r"|unusual traffic from your|complete the (?:security check|captcha)|blocked by network security"
    r"|request has been blocked due to a network policy"
)
_CHECK_TITLE = re.compile(
    r"(?:[^|]{1,40} [-|–] )?(?:just a moment|one moment, please|(?:human|bot|browser) (?:verification|check)"
    r"|robot (?:check|or human)|security (?:check|verification)|please wait for verification|client challenge"
    r"|(?:checking|verifying) your browser|are you a (?:human|robot))[.…?! ]*(?:[-|–] [^|]{1,40})?"
)


@dataclass(frozen=True)
class _Sign:
    """Every part that is given must be found. Patterns are in lower case."""

    reason: str
    element: str = ""
    script: str = ""
    title: str = ""
    text: str = ""
    max_text: int = _WORDY
    solvable: bool = True
    needs_person: bool = False
    """A browser may not be asked at all, but once it has been, waiting is no use."""


_SIGNS = (
    _Sign("cloudflare", script=r"_cf_chl_opt"),
    _Sign("cloudflare", element="form[action*=__cf_chl], .cf-browser-verification, #cf-challenge-running"),
    # A browser may get past a rule aimed at other clients, but not past a ban on the address or a rate limit.
    _Sign(
        "cloudflare",
        element="#cf-wrapper, #cf-error-details",
        text=r"error\s*(?:code:?\s*)?10(?:0[5-9]|15)\b",
        solvable=False,
    ),
    _Sign(
        "cloudflare",
        element="#cf-wrapper, #cf-error-details",
        text=r"error\s*(?:code:?\s*)?10(?:1[02]|20)\b|you have been blocked|one more step",
    ),
    _Sign("cloudflare", title=r"^attention required! \| cloudflare$"),
    _Sign("cloudflare", title=r"^just a moment\.\.\.$", max_text=_SHORT),
    _Sign("aws-waf", script=r"gokuprops", element="#captcha-container", needs_person=True),
    _Sign("aws-waf", script=r"gokuprops"),
    _Sign("aws-waf", element="#challenge-container", script=r"awswaf", max_text=_SHORT),
    _Sign("datadome", script=r"\bdd\s*=\s*\{[^}]*captcha-delivery\.com"),
    _Sign("datadome", element="[src*='captcha-delivery.com/']", max_text=_SHORT),
    _Sign("anubis", element="script#anubis_challenge, img[src*='/.within.website/x/cmd/anubis/']"),
    _Sign("akamai", element="#sec-if-cpt-container, #sec-cpt-if, [src*='/_sec/cp_challenge/']"),
    _Sign("akamai", title=r"^access denied$", text=r"reference\s*#\d+\.[0-9a-f.]+|errors\.edgesuite\.net"),
    _Sign("akamai", script=r"bm-verify", max_text=_BARE),
    _Sign("imperva", element="iframe[src*=_Incapsula_Resource]"),
    _Sign("imperva", text=r"incapsula incident id:? *\d", max_text=_SHORT),
    _Sign("imperva", title=r"^pardon our interruption", text=r"think you (?:were|are) a bot"),
    _Sign("imperva", element="html:not(:has(body > :not(script))) script[src*=_Incapsula_Resource]", max_text=0),
    _Sign("perimeterx", element="#px-captcha, #px-captcha-wrapper"),
    _Sign("perimeterx", script=r"captcha\.px-(?:cdn|cloud)\.net", max_text=_SHORT),
    _Sign("perimeterx", title=r"^access to this page has been denied"),
    _Sign("ddos-guard", element="[src*='/ddos-guard/ddg-captcha-page/']", needs_person=True),
    _Sign("ddos-guard", element="[src*='/ddos-guard/js-challenge/'], [href*='/ddos-guard/js-challenge/']"),
    _Sign("ddos-guard", title=r"^ddos-guard$", max_text=_SHORT),
    _Sign("vercel", title=r"^vercel security checkpoint$"),
    _Sign("sucuri", title=r"^sucuri website firewall", solvable=False),
    _Sign("sucuri", script=r"sucuri_cloudproxy_js", max_text=_SHORT),
    _Sign("kasada", script=r"window\.kpsdk\s*=", element="script[src*='ips.js']", max_text=0),
)


def by_markup(response: Response) -> Block | None:
    page = turbohtml.parse(response.text, scripting=True)
    title = " ".join(found.text.lower().split()) if (found := page.select_one("title")) else ""
    scripts = page.select("script")
    # Some challenges keep their puzzle in the page, as long runs of punctuation.
    text = " ".join(_PUZZLE.sub(" ", page.remove("noscript, svg").to_text()).lower().split())
    if len(text) > _WORDY:
        return None
    code = " ".join(f"{script.attr('src')} {script.text}" for script in scripts).lower()
    for sign in _SIGNS:
        parts = ((sign.title, title), (sign.text, text), (sign.script, code))
        if (
            len(text) <= sign.max_text
            and all(re.search(pattern, part) for pattern, part in parts if pattern)
            and (not sign.element or page.select_one(sign.element))
        ):
            return Block(sign.reason, sign.solvable and not (sign.needs_person and response.rendered))
    return _unbranded(page, title, text, response, scripted=bool(scripts))


def _unbranded(page: turbohtml.Document, title: str, text: str, response: Response, *, scripted: bool) -> Block | None:
    refused = response.status in _REFUSALS
    if len(text) > (_WORDY if refused else _SHORT):
        return None
    titled, asks = bool(_CHECK_TITLE.fullmatch(title)), bool(_ASKS_FOR_PROOF.search(text))
    if not titled and page.select_one(_FORM_FIELDS):
        return None
    if page.select_one(_WIDGETS) and (titled or asks or refused or (response.status == 200 and len(text) < 300)):
        # Turnstile and proof-of-work widgets pass a browser with no help from a person.
        return Block(
            "captcha",
            solvable=not response.rendered or bool(page.select_one(".cf-turnstile, .frc-captcha, altcha-widget")),
        )
    if (titled and asks) or (refused and (titled or asks)) or (scripted and (titled or asks) and len(text) < 300):
        return Block("bot-check")
    return None
