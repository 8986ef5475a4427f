"""Cleans the links and images of any extractor's output, or drops them altogether."""

import re
from dataclasses import replace

from markfetch import Context, Document, Plugin, Section, hookimpl, prose_spans


class LinkSettings(Section):
    include_links: bool = True
    """False leaves only the text of each link."""
    include_images: bool = True
    """False leaves out images, with their descriptions."""


PLUGIN = Plugin(priority=20, settings=LinkSettings, section="extract")

_TRACKERS = (
    r"utm_\w+|(?:fb|g|d|ms|tw|tt|y)clid|[gw]braid|gclsrc|gad_source|srsltid|mc_[ce]id|igshid|mkt_tok|_hs(?:enc|mi)"
    r"|__hs(?:tc|sc|fp)|hsCtaTracking|_g[al]|vero_(?:id|conv)|oly_(?:anon|enc)_id|(?:pk|mtm)_(?:campaign|source|medium|kwd)"
    r"|ref_src|li_fat_id|irclickid|s_kwcid"
)
# A forum gives a visitor without cookies a new session on every fetch, so each link would look changed to web_diff.
_SESSIONS = r"(?:phpsessid|jsessionid|oscsid)=|sid=[0-9a-f]{32}$"
_TRACKER = re.compile(rf"(?:amp;)?(?:(?:{_TRACKERS})=|{_SESSIONS})", re.IGNORECASE)
_LEADS_NOWHERE = re.compile(r"(?:javascript|vbscript|data|blob|about):", re.IGNORECASE)
_DEAD_TARGET = re.compile(r"\]\(\s*<?(?i:javascript|vbscript|data|blob|about):")
_QUERY = re.compile(r"\?[^\s)]+")

_BARE_ADDRESS = r"(?:[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*+\))*+\))*+"
_TARGET = rf"""\(\s*+(?P<address><[^<>\n]*+>|{_BARE_ADDRESS})(?P<title>\s+"[^"\n]*+")?\s*+\)"""
_LABEL = r"(?:[^\[\]\\`\n]|\n(?!\n)|\\.|`[^`\n]*+`|\[(?:[^\[\]\\\n]|\\.)*+\])*+"
_TOKEN = re.compile(
    r"\\.|(?P<ticks>`++)(?:[^`\n]|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)|`++"
    rf"|(?P<image>!?)\[(?P<label>{_LABEL})\]{_TARGET}|<(?P<bare>https?://[^\s<>]*+)>"
)
_STARTS_BLOCK = re.compile(r"(\d{1,9}(?=[.)](?:\s|$))|(?=(?:#{1,6}|[-+=]+)(?:\s|$)|>))")
_GAP = re.compile(r"\n\n| ")
_LINE_PREFIX = re.compile(r"(?:^|\n)(?:[ >]|[-*+] |\d+[.)] )*\Z")


def clean_address(address: str) -> str:
    """An address without its tracking parameters; empty if it is a script or inline data."""
    if _LEADS_NOWHERE.match(address.replace("\t", "").replace("\n", "")):
        return ""
    if "?" not in address:
        return address
    rest, mark, fragment = address.partition("#")
    path, _, query = rest.partition("?")
    parameters = query.split("&")
    kept = [parameter for parameter in parameters if not _TRACKER.match(parameter)]
    if len(kept) == len(parameters):
        return address
    return f"{path}{'?' if kept else ''}{'&'.join(kept)}{mark}{fragment}"


@hookimpl
def postprocess(document: Document, context: Context[LinkSettings]) -> Document | None:
    settings = context.settings
    if document.extraction_method in ("json", "text"):  # Data and code are not Markdown, however they look.
        return None
    if settings.include_links and settings.include_images and not _needs_cleaning(document.markdown):
        return None
    return replace(document, markdown=_rewrite(document.markdown, settings).rstrip())


def _needs_cleaning(markdown: str) -> bool:
    parameters = "&".join(query[1:] for query in _QUERY.findall(markdown)).split("&")
    return any(map(_TRACKER.match, parameters)) or _DEAD_TARGET.search(markdown) is not None


def _rewrite(markdown: str, settings: LinkSettings) -> str:
    def rewrite(token: re.Match[str]) -> str:
        if token["bare"]:
            return f"<{clean_address(token['bare'])}>"
        if token["address"] is None:
            return token[0]
        label, given = token["label"], token["address"].strip("<>")
        # In plain text, `table[row](x)` is not a link.
        if (
            not token["image"]
            and given
            and markdown[token.start() - 1 : token.start()].isalnum()
            and not re.search("[/:#]", given)
        ):
            return token[0]
        address = clean_address(given)
        if token["image"] and not (settings.include_images and (address or label)):
            return ""
        if "](" in label:
            label = _rewrite(label, settings)
        if token["image"] or (address and settings.include_links and label):
            target = token["address"].replace(given, address) + (token["title"] or "") if address else ""
            return f"{token['image']}[{label}]({target})"
        if _LINE_PREFIX.search(markdown, max(token.start() - 40, 0), token.start()) and (
            found := _STARTS_BLOCK.match(label)
        ):
            return f"{found[1]}\\{label[found.end() :]}"
        return label

    pieces: list[str] = []
    done = 0
    for token in (token for span in prose_spans(markdown) for token in _TOKEN.finditer(markdown, *span)):
        before, after, done = markdown[done : token.start()], rewrite(token), token.end()
        if (
            not after
            and (gap := _GAP.match(markdown, done))
            and (before or "".join(pieces[-2:]) or "\n\n").endswith(gap[0])
        ):
            # What is dropped takes one of the two gaps around it along.
            done = gap.end()
        pieces += filter(None, (before, after))
    return "".join([*pieces, markdown[done:]])
