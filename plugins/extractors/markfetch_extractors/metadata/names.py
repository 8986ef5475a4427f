"""People's names, cut out of bylines in many languages."""

import re

from markfetch_extractors.metadata.date_forms import dates_in, is_month

_VERBS = (
    r"written|posted|published|started|submitted|created|authored|words|text|story|article|reporting|review"
    r"|geschrieben|verfasst|veröffentlicht|erstellt|gepostet|(?:ein )?(?:beitrag|artikel|kommentar|gastbeitrag)"
    r"|écrit|publié|rédigé|posté|escrito|publicado|postado|scritto|pubblicato|geschreven|geplaatst|skrevet|skriven"
)
_BY = r"by|von|par|por|door|di|da|av|af|przez|oleh"
_NOUNS = (
    r"authors?|author\(s\)|writers?|contributors?|thread starter|autor(?:in|en|innen|a|es|e|ka|zy)?|auteure?s?|autrice"
    r"|författare|forfatter|kirjoittaja|szerző|yazar|penulis|tác giả|авторы?|συντάκτης|लेखक"
)
LABEL = re.compile(
    rf"(?:(?:(?:{_VERBS}) )?(?:{_BY})(?: ?:|(?= )|$)|(?:{_NOUNS})(?: ?:|$)|(?:te[xk]ste?|texte?|texto) ?:|بقلم:?"
    r"|[【(（]?(?:本文)?(?:作者|撰文|撰稿|记者|記者|著者|執筆者?|筆者|投稿者|楼主|文|글|작성자|글쓴이)"
    r" ?(?:[:：/／|｜丨=]|$)) ?",
    re.I,
)
"""What a byline starts with."""
_BARE_LABEL = re.compile(r"(?:about the author|about|author|autor|autorin|meet) ", re.I)
_ENDS = re.compile(
    r" ?[|•·⋅｜<(（【\[©»]| [-–—/] |, ?\d|(?<=\w\w\w)\. | (?:on|in|at|for|am|vom|le|el|em|il|op|from|is|ist|aus) "
    r"| (?i:updated|published|posted|last|reviewed|edited|aktualisiert|veröffentlicht)\b| \d"
    r"| ?(?:来源|來源|编辑|責任|责任|发布|时间|日期)"
)
_LIST = re.compile(r" ?[,;、，] ?(?:and |& )?| (?:and|und|et|y|e|en|och|og|и|&) ")
_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|della|d[aiou]|d[ao]s|l[ae]|[ae]l|bin|ibn|te[nr]|zu|of|the")
_ROLES = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|columnist|contributor|(?:co-?)?founder|ceo|cto|cmo|director|manager"
    r"|head|expert|specialist|analyst|engineer|senior|chief|president|lead|officer|consultant|strategist|desk|staff"
    r"|redakteur\w*)\b",
    re.I,
)
_CREDENTIALS = re.compile(r"(?:[A-Z][a-z]?\.?){2,6}|[A-Z][-A-Z®]+(?: \d+)?|Ph\.?D\.?|[JS]r\.?|Inc\.?|Ltd\.?")
_PLACEHOLDER = re.compile(
    r"admin|administrator|webmaster|root|user|guest|unknown|anonymous|none|null|undefined|n/a|(?:no )?authors?|autor|by"
    r"|name|default|editor|publisher|member|membr[eo]|miembro|mitglied|joined|likes|佚名|匿名|未知"
    r"|facebook|twitter|linkedin|instagram|email|share|follow|home|more|profile|login|about|contact"
    r"|posted|published|updated|written|veröffentlicht|aktualisiert",
    re.I,
)
_NOT_NAME = re.compile(r"://|www\.|[{}<>=?!%$]|\w@\w|——|^[/@]|^[\d\W]*$")
_CASELESS = re.compile(r"[\u0590-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_UI_WORDS = re.compile(
    r"\b(?:read|view|posts?|articles?|comments?|reply|share|follow|sign|log|subscribe|bio|our|your|all|more|authors?"
    r"|posted|published|updated|category|price|brand|date|type|topic|now|profile|contents"
    r"|min read|alle|mehr|artikel|beiträge|teilen)\b",
    re.I,
)
_WEEKDAY = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun|to|yester)(?:day)?|\w+tag|mittwoch", re.I
)
_NAME_PART = re.compile(r"[^\W\d_][^\W\d_]+(?:[-'’][^\W\d_]+)*")
_KOREAN_ROLE = re.compile(r"(?: \w{2})? (?:기자|특파원)\b")
_MAX_NAMES = 12


def stated(value: str) -> list[str]:
    """The names in a field that is meant to hold the author, taken nearly on trust."""
    if not value.startswith(("Von ", "Par ", "Por ", "Door ")) or value.count(" ") > 1:
        value = _without_label(value)
    value = re.split(r" ?[|<•·] ?| [-–—] | \(", value)[0].strip(" ,;")
    if len(value) > 150 or _NOT_NAME.search(value) or _PLACEHOLDER.fullmatch(value):
        return []
    parts = value.split(", ")
    return [", ".join([parts[0], *(part for part in parts[1:] if not _ROLES.search(part))])]


def in_byline(text: str, *, handles: bool = False) -> list[str]:
    """The names with which a visible byline starts. `handles` admits user names such as `kim_92`."""
    text = _without_label(text)
    text = text[: next((start for _, start in dates_in(text, True)), None)]
    text = _ENDS.split(text, maxsplit=1)[0].strip(" ,;:-–—")
    names: list[str] = []
    for part in _LIST.split(text)[: _MAX_NAMES * 2]:
        if names and _CREDENTIALS.fullmatch(part):
            names[-1] += f", {part}"
        elif _is_name(part, handles) and not (names and _ROLES.search(part)):
            names.append(part.removesuffix(".") if len(part.rpartition(" ")[2]) > 4 else part)
        else:
            break
    return names


def is_full_name(text: str) -> bool:
    """Whether a text has the shape of a person's name even without a label."""
    parts = text.split()
    if not 2 <= len(parts) <= 3 or not all(
        _NAME_PART.fullmatch(end) and not end.isupper() for end in (parts[0], parts[-1])
    ):
        return False
    return in_byline(text) == [text] and not _ROLES.search(text)


def is_more_than_a_word(name: str) -> bool:
    """False for what may be an account or a category. Chinese, Japanese and Korean names have no spaces."""
    return " " in name or bool(_CASELESS.search(name))


def is_role(text: str) -> bool:
    """Whether a text is a job title, such as follows a name."""
    return len(text) < 60 and bool(_ROLES.search(text))


def joined(names: list[str]) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:_MAX_NAMES]) + (" et al." if len(unique) > _MAX_NAMES else "")


def _without_label(text: str) -> str:
    text = text.lstrip("-–—|•·/,: ")
    label = LABEL.match(text) or _BARE_LABEL.match(text)
    # These labels are also given names and particles: "Di Wu" is a whole name, and "Di Anna Rossi" a byline.
    if label and label[0] in ("Di ", "Da ", "Av ", "Af ", "Meet ") and text.count(" ") < 2:
        return text
    return _KOREAN_ROLE.sub("", text[label.end() :] if label else text)


def _is_name(text: str, handles: bool) -> bool:
    if not 2 <= len(text) <= 50 or _NOT_NAME.search(text) or _PLACEHOLDER.fullmatch(text) or ":" in text:
        return False
    parts = text.split()
    if _CASELESS.search(text):
        return len(parts) <= 4 and len(parts[0]) <= 12 and not re.search("[。：]", text)
    if len(parts) > 5 or _UI_WORDS.search(text):
        return False
    if len(parts) == 1 and (is_month(text.rstrip(".")) or _WEEKDAY.fullmatch(text)):
        return False
    if handles and len(parts) == 1:
        return True
    return not parts[-1].islower() and all(not part.islower() or _PARTICLE.fullmatch(part) for part in parts)
