"""Mail addresses, phone numbers and account numbers in a text."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bitextlake.text.buffers import Array, mask

_SIGNS = r"[@＠]|[(\[{] ?[aA][tT] ?[)\]}]|(?:\p{Nd}[ ()./‐-–−（）－-]{0,3}){6}\p{Nd}"

_MAIL = re.compile(
    r"(?<=[\w+-])(?:@| ?[(\[{] ?(?:at|@) ?[)\]}] ?|(?P<spaced> @ ))"
    r"(?P<host>(?:[^\W_][\w-]{0,62}(?:\.| ?[(\[{]dot[)\]}] ?)){1,6}(?:[a-z]{2,24}(?![a-z0-9])|рф))(?!:[\w~/])",
    re.IGNORECASE,
)
_NO_MAIL_HOST = re.compile(r"(?:^|\.)example\.\w+$|\.(?:example|invalid|test|png|jpe?g|gif|svg|webp)$", re.IGNORECASE)

_IBAN = re.compile(r"(?<![A-Z0-9])(?=([A-Z]{2}[0-9]{2}(?:[ -]?[A-Z0-9]){11,30}))", re.IGNORECASE | re.ASCII)
_SHORTEST_IBAN = 15
_CARD = re.compile(r"(?=4|5[1-5]|2[2-7]|3[457]|6)(?:\d{4}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})")

_FIGURES = re.compile(r"(?:\( ?)?(?:\+ ?)?(?:\( ?)?[0-9](?:[ ()./-]{0,3}[0-9])*")
_NEXT_NUMBER = re.compile(r" [/-] |\. | (?=\(0)")
_PHONE_DIGITS = range(7, 16)
_MOST_FIGURES = 80
_DATE = re.compile(r"(?<!\d)(?:[0-3]?\d([./-]) ?[0-3]?\d\1 ?(?:19|20)\d\d|(?:19|20)\d\d([./-])[01]\d\2[0-3]\d)(?!\d)")
_YEARS = re.compile(r"(?:(?:1[5-9]|20)\d\d[ /-]*)+")
_TIMES = re.compile(r"[0-2]?\d\.[0-5]\d ?- ?[0-2]?\d\.[0-5]\d")
_PHONE_WORD = re.compile(
    r"(?:(?<![^\W\d_])(?:t[eé]l|tlf|tfno?|tél[eé]phon\w{0,5}|tel[eé](?:f|ph)[oóa]{1,2}n\w{0,6}|(?:tele|cell)?phone|fax|faks"
    r"|mob|mobile?|gsm|whatsapp|viber|hotline|puh|s[ií]mi|tālr\w{0,5}|тел|телефон\w{0,3}|факс|моб|τηλ\w{0,6}|φαξ)"
    r"(?![^\W\d_])|致电|致電|电话|電話|传真|傳真|手机|手機|热线|熱線|전화|โทร|هاتف|تلفن|טלפון|फ़?ोन|[☎☏✆📞])"
    r"(?:\W{0,3}(?:numbers?|nummer|nr|no|号码|號碼|番号|번호))?(?: is| at| on|是|为|為|は)?\W{0,5}$",
    re.IGNORECASE,
)
_WITH_TRUNK_PREFIX = re.compile(r"(?!\d+\.\d+$)\(? ?0[1-9]\d{0,3}(?:[ ()./-]{1,3}\d{2,8}){1,5}")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\( ?\d{3} ?\)[ -]?\d{3}[ .-]|\d{3}([.-])\d{3}\1)\d{4}")
_RUSSIAN = re.compile(r"8[ -]?\(?\d{3}\)?[ -]?\d{3}-\d\d-\d\d")
_CHINESE_MOBILE = re.compile(r"1[3-9]\d([ -])\d{4}\1\d{4}")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–−", "-"))


def has_personal_data(texts: pa.Array) -> Array:
    found = mask(pc.match_substring_regex(texts, _SIGNS)).copy()
    rows = np.flatnonzero(found)
    found[rows] = [kind_in(text) is not None for text in texts.take(rows).to_pylist()]
    return found


def kind_in(text: str) -> str | None:
    """The first of `mail`, `iban`, `card` and `phone` that the text has."""
    text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)
    speaks_of_mail = "mail" in text.lower()  # `a @ b.org` is a tokenised address, or a page's title.
    for mail in _MAIL.finditer(text):
        if not _NO_MAIL_HOST.search(mail["host"]) and (speaks_of_mail or not mail["spaced"]):
            return "mail"
    if any(_starts_with_iban(found[1]) for found in _IBAN.finditer(text)):
        return "iban"
    for figures in _FIGURES.finditer(text):
        before, after = text[max(figures.start() - 40, 0) : figures.start()], text[figures.end() : figures.end() + 2]
        if len(figures[0]) > _MOST_FIGURES:
            continue
        if _CARD.fullmatch(figures[0].lstrip("( ")) and _passes_luhn(_digits(figures[0])):
            return "card"
        if _has_phone_number(figures[0], before, after):
            return "phone"
    return None


def _starts_with_iban(text: str) -> bool:
    """A word may follow it after a space, so each possible end is tried against the check digits."""
    from phonenumbers import SUPPORTED_REGIONS  # noqa: PLC0415

    account = ""
    for group in re.split("[ -]", text) if text[:2].upper() in SUPPORTED_REGIONS else []:
        account += group
        is_plausible = len(account) >= _SHORTEST_IBAN and 2 * len(_digits(account)) > len(account)
        if is_plausible and int("".join(str(int(each, 36)) for each in account[4:] + account[:4])) % 97 == 1:
            return True
    return False


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits))) % 10 == 0


def _has_phone_number(figures: str, before: str, after: str) -> bool:
    """The figures may be several numbers in a row."""
    is_announced = bool(_PHONE_WORD.search(before))
    is_in_a_code = re.search(r"[A-Za-z=_/#%][-.]?$|\d[,:]$", before) or re.match(r"[A-Za-z_%]|[,:]\d|[.-][a-z]", after)
    for number in dict.fromkeys([figures, *_NEXT_NUMBER.split(figures)]):
        if len(_digits(number)) not in _PHONE_DIGITS:
            continue
        if "+" in number and _is_international(number):
            return True
        if _DATE.search(number) or _YEARS.fullmatch(number) or _TIMES.search(number):
            continue
        if is_announced or (not is_in_a_code and _is_written_as_phone_number(number)):
            return True
    return False


def _is_written_as_phone_number(number: str) -> bool:
    """Without a word such as `tel`, only the forms that amounts and references do not take."""
    digits = _digits(number)
    if digits.startswith("00"):
        return number != digits and _is_international("+" + number.lstrip("( ")[2:])
    if _NORTH_AMERICAN.fullmatch(number):
        return _is_international("+1" + digits[-10:])
    if _WITH_TRUNK_PREFIX.fullmatch(number):
        return 9 <= len(digits) <= 11 and not re.search(r"/(?:19|20)\d\d$", number)
    return bool(_RUSSIAN.fullmatch(number) or _CHINESE_MOBILE.fullmatch(number))


def _is_international(number: str) -> bool:
    """Whether the country's numbering plan has it."""
    import phonenumbers  # noqa: PLC0415

    if re.fullmatch(r"\+ ?\d{1,3}([ .]\d{3})*[ .]000", number):
        return False
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number))
    except phonenumbers.NumberParseException:
        return False


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
