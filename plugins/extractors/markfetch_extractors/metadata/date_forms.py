"""Dates as people and programs write them."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

# English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish, Czech, Romanian,
# Hungarian, Turkish, Indonesian, Russian, Ukrainian, Greek, Arabic and Hindi, in the forms that dates use.
_MONTH_NAMES = (
    "january jan januar jänner jän janvier janv enero ene janeiro gennaio gen januari tammikuuta stycznia styczeń sty "
    "ledna ianuarie január ocak января январь янв січня ιανουαρίου يناير जनवरी",
    "february feb februar février févr fév febrero fevereiro febbraio februari helmikuuta lutego luty lut "
    "února februarie február şubat февраля февраль фев лютого φεβρουαρίου فبراير फरवरी फ़रवरी",
    "march mar märz maerz mär mrz mars marzo março maart mrt marts maaliskuuta marca marzec "
    "března martie március mart maret марта март мар березня μαρτίου مارس मार्च",
    "april apr avril avr abril abr aprile huhtikuuta kwietnia kwiecień kwi "
    "dubna aprilie április nisan апреля апрель апр квітня απριλίου أبريل ابريل अप्रैल",
    "may mai mayo maio maggio mag mei maj toukokuuta maja května május mayıs мая май травня μαΐου مايو मई",
    "june jun juni juin junio junho giugno giu kesäkuuta czerwca czerwiec cze "
    "června iunie június haziran июня июнь июн червня ιουνίου يونيو जून",
    "july jul juli juillet juil julio julho luglio lug heinäkuuta lipca lipiec lip "
    "července iulie július temmuz июля июль июл липня ιουλίου يوليو जुलाई",
    "august aug août agosto ago augustus augusti elokuuta sierpnia sierpień sie "
    "srpna augusztus ağustos agustus августа август авг серпня αυγούστου أغسطس अगस्त",
    "september sep sept septembre septiembre setiembre setembro settembre set syyskuuta września wrzesień wrz "
    "září septembrie szeptember eylül сентября сентябрь сен вересня σεπτεμβρίου سبتمبر सितंबर",
    "october oct oktober okt octobre octubre outubro out ottobre ott lokakuuta października październik paź "
    "října octombrie ekim октября октябрь окт жовтня οκτωβρίου أكتوبر अक्टूबर",
    "november nov novembre noviembre novembro marraskuuta listopada listopad lis "
    "listopadu noiembrie kasım ноября ноябрь ноя листопада νοεμβρίου نوفمبر नवंबर",
    "december dec dezember dez décembre diciembre dic dezembro dicembre desember des joulukuuta grudnia grudzień gru "
    "prosince decembrie aralık декабря декабрь дек грудня δεκεμβρίου ديسمبر दिसंबर",
)


def _plain(word: str) -> str:
    word = word.lower()
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))


_MONTHS = {_plain(name): number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAME = r"[^\W\d_][\w\u0900-\u097f]{1,12}+"
_FORMS = re.compile(
    rf"""(?<!\d)(?:
      (?P<y1>\d{{4}}) \s?(?:[-/.年년]|\.\s)\s? (?P<m1>\d\d?) \s?[-/.月월]\s? (?P<d1>\d\d?)
    | (?P<first>\d\d?) \s?(?P<mark>[-/.|])\s? (?P<second>\d\d?) \s?(?P=mark)\s? (?P<y2>\d{{4}}|\d\d(?![.:]\d))
    | (?P<d3>\d\d?) (?:st|nd|rd|th|er|[.º°])? [-/\s]? (?:(?:de|of)\s)? (?P<m3>{_NAME}|tháng\s\d\d?) \.?,?[-/\s]
        (?:(?:del?|năm)\s)? (?P<y3>\d{{4}})
    | \b(?P<m4>{_NAME}) \.?[-\s]? (?P<d4>\d\d?) (?:\s?(?:st|nd|rd|th))? (?:\s?[,.]\s?|[-\s]) (?P<y4>\d{{4}})
    | (?P<y5>\d{{4}}) \.?[-\s] (?P<m5>{_NAME}) \.?[-\s] (?P<d5>\d\d?)
    | (?P<era>令和|平成|民國) \s?(?P<y6>\d{{1,3}})\s?年\s? (?P<m6>\d\d?)\s?月\s? (?P<d6>\d\d?)
    )(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_MAY_HOLD_DATE = re.compile(r"\d\d(?:\d\d|[-/.]\d)|\d[-/.]\d\d|\d\s?年")
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911}
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{4,6}\S*)?")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_CLOCK_IN_DATE = re.compile(r"\d\d:\d\d:\d\d (?:[A-Z]{3,4} )?(?=\d{4}$)")


def dates_in(text: str, day_first: bool | None) -> Iterator[tuple[date, int]]:
    """Each whole date that is not in the future, and where it starts.

    `day_first` settles `03/04/2024`; when it is None, such a date is passed over.
    """
    if not _MAY_HOLD_DATE.search(text):
        return
    position = 0
    while form := _FORMS.search(text, position):
        if found := _read(form, day_first):
            yield found, form.start()
        position = form.end() if found else form.start() + 1


def machine_date(value: str, day_first: bool | None) -> date | None:
    """The date in an attribute or JSON-LD value, in the time zone that it is written in."""
    if compact := _COMPACT.fullmatch(value):
        return checked(*compact.groups())
    if stamp := _TIMESTAMP.fullmatch(value):
        moment = datetime.fromtimestamp(int(stamp[1]), UTC)
        return checked(moment.year, moment.month, moment.day)
    return next((found for found, _ in dates_in(_CLOCK_IN_DATE.sub("", value), day_first)), None)


def checked(year: int | str, month: int | str, day: int | str) -> date | None:
    """None for a date that does not exist, is yet to come, or is what programs write for "unset"."""
    try:
        found = date(int(year), int(month), int(day))
    except ValueError:
        return None
    unset = found.year < 1600 or str(found) in ("1970-01-01", "1969-12-31", "1900-01-01")
    return None if unset or found > date.today() + timedelta(days=1) else found


def _read(form: re.Match[str], day_first: bool | None) -> date | None:
    if form["y1"]:
        return checked(form["y1"], form["m1"], form["d1"])
    if form["era"]:
        return checked(_ERAS[form["era"]] + int(form["y6"]), form["m6"], form["d6"])
    if form["y2"]:
        first, second, year = int(form["first"]), int(form["second"]), int(form["y2"])
        if year < 100:
            if form["mark"] != "/" and len(form["second"]) < 2:  # more likely a version number
                return None
            year += 1900 if year >= 90 else 2000
        if first > 12 or second > 12 or first == second:
            day_first = first > 12
        elif form["mark"] == "." and not day_first:
            day_first = None if day_first is False else True
        if day_first is None:
            return None
        return checked(year, second, first) if day_first else checked(year, first, second)
    number = "3" if form["y3"] else "4" if form["y4"] else "5"
    name = _plain(form[f"m{number}"])
    month = name[6:] if name.startswith("thang ") else _MONTHS.get(name)
    return checked(form[f"y{number}"], month, form[f"d{number}"]) if month else None


def is_month(word: str) -> bool:
    return _plain(word) in _MONTHS


def is_day_first(language: str, host: str) -> bool | None:
    """Whether a page puts the day before the month. None where both orders are likely."""
    commonwealth = host.endswith((".uk", ".ie", ".au", ".nz", ".in", ".za"))
    if language in ("en-US", "en-PH", "es-US"):  # en-US is also the default of most site builders
        return None if commonwealth else False
    if language in ("", "en", "en-CA"):
        return commonwealth or None
    return None if language[:2] in ("zh", "ja", "ko") else True
