"""Tells a hyphen that spaCy has set between spaces from a dash, by the English words on either side."""

import re
from typing import NamedTuple


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words("a an the this these those its his her their our your my")
_PARTICLES = _words("up out off in on down over through thru away back by")
_FUNCTION_WORDS = (_DETERMINERS | _PARTICLES) | _words(
    """about after against all along also although among and any are around as at be because been before being between
    both but can could did do does during each either even every for from had has have he here how however i if
    including into is it just less many may more most much neither never no nor not now of often once one only or
    perhaps rather she should since so some still such than that them then there they though to too under unless until
    us very was we were what when where whether which while who whose why will with within without would yes yet you"""
)
_LINKS = _words("a and at by for hundred in its of on or the to")
"""The middle of `face-to-face`."""
_PREFIXES = _words(
    """afro al anglo anti bi bio co counter cross cyber de eco euro ex extra franco hi hyper indo inter intra macro mega
    micro mid mini multi neo non pan para post pre pro pseudo quasi re sci self semi sino sub super trans tri ultra un
    vice wi"""
)
_NUMBERS = _words(
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"""
)
_FRACTIONS = _words("third thirds quarter quarters fifth fifths")
_UNITS = _words(
    """acre bed bedroom bit carat century day degree dimensional door floor foot gallon game hour inch kilometer
    kilometre lane liter litre man member meter metre mile minute month page part person piece point pound room seat
    second star step storey story strong tier time ton tonne way week wheel year"""
)
_MODIFIERS = _words(
    """all best cold double dual early ever far fast faux first fourth full half hard high hot ill large last late
    latter long low lower middle mixed much near next open second short single slow small third top triple upper well
    wide"""
)
"""They seldom end a phrase, and often start a compound."""
_COMPASS = _words("north south east west eastern western")
_ENDINGS = _words("esque ish elect")
_HEADS = _words(
    """based class era free friendly grade haired length level like minded old olds oriented proof quality related
    resistant rich scale shaped size sized sleeve sleeved specific style term themed time tone type wide wing worthy"""
)
"""They end a compound that stands before its noun."""
_PARTICIPLES = _words(
    """blown born borne bound bred built burnt clad cut drawn driven fed grown held hewn hit kept knit known laden laid
    led lit made paid ridden run sewn shaven sown spoken stricken struck swept thought torn won worn woven written"""
)
_GERUNDS = _words(
    """bearing boggling breaking building burning catching changing consuming eating facing fitting flowing giving
    growing inspiring leading looking loving making moving playing producing raising ranging saving seeking selling
    sharing solving speaking standing taking threatening watering winning"""
)
_VERBS = _words(
    """add back blow break build built buy carry catch check clean close cover cut drive drop fill flip fly fold follow
    grown hands hang head hold knock lace lay lift line lock look made make mash mix mock pick pin plug pop pull push
    roll round run sell set shake shoot show sign sit slip spin stand start step stop take tie touch trade tune turn
    wake walk warm wash work worn wrap write zip"""
)
"""With a particle they make nouns and adjectives."""
_SET_PHRASES = _words(
    """add-on air-conditioned air-conditioning best-seller brand-new built-in carry-on cast-iron check-in cutting-edge
    drive-in drive-through drive-thru e-book e-commerce e-mail hands-on head-on hip-hop in-law in-laws must-have
    off-road off-season old-fashioned on-line on-site one-off plug-in red-hot runner-up slip-on so-called t-shirt
    t-shirts tie-dye top-down u-turn v-neck well-being x-ray x-rays"""
)
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_NOT_PARTICIPLES = _words("hundred naked sacred wicked united red bed shed")


class Place(NamedTuple):
    """The two words on either side of a spaced `-`. An outer one is empty where the line has none, or punctuation."""

    before: str
    left: str
    right: str
    after: str


def is_compound(place: Place, has_dash: bool) -> bool:
    """A doubtful one is not. `has_dash` says that the line has a sure dash, of which this may be the partner."""
    before, left, right, after = place.before.lower(), place.left.lower(), place.right, place.after.lower()
    if f"{left}-{right.lower()}" in _SET_PHRASES or right in _ENDINGS:
        return True
    has_determiner, has_noun = before in _DETERMINERS, bool(after) and after not in _FUNCTION_WORDS
    if right in _PARTICLES:
        if left in _VERBS and right in ("up", "off", "out"):
            return has_determiner or after not in ("to", "from", "of") or left == "close"
        is_verb = left in _VERBS or _is_participle(left)
        if right in ("up", "off", "out"):
            return is_verb and (has_noun or has_determiner)
        return is_verb and has_noun and has_determiner
    if right.lower() in _FUNCTION_WORDS:
        return (left in _NUMBERS and right == "one") or (left in _PREFIXES and right == "US")
    if left in _PREFIXES:
        return True
    if not right.islower() or not right[0].isalpha():
        return left in _COMPASS and right.lower() in _COMPASS
    if left in _NUMBERS or left[0].isdigit():
        if right in _UNITS or right in _NUMBERS or right in _FRACTIONS:
            return left[0].isalpha() or right in _UNITS
        if has_determiner and has_noun:
            return True
    if left in _COMPASS and right in _COMPASS:
        return True
    if left in _UNITS and right in ("old", "olds", "long"):
        return True
    is_verbal = _is_participle(right) or right in _GERUNDS
    is_adverb = left.endswith(("lly", "ely", "tly", "wly", "ily", "hly", "dly")) and not left.endswith("family")
    if left in _MODIFIERS or is_adverb or _ORDINAL.fullmatch(left):
        if is_verbal or right in _HEADS or right in _UNITS:
            return has_determiner or has_noun or not is_adverb
        if before in ("a", "an") or (has_noun and (has_determiner or (left in _MODIFIERS and not has_dash))):
            return True
    if right in _HEADS or is_verbal:
        if not after:
            return left == "hand" or (right in _HEADS and _is_participle(right))
        # A plural seldom starts a compound, and a verb may follow the dash that closes an aside.
        may_end_phrase = has_dash or (left.endswith("s") and left[-2:-1].isalpha() and left[-2] not in "siu")
        return has_noun and (before in ("a", "an") or not may_end_phrase)
    if has_determiner and len(left) == 1:
        return True
    # Few captions or sentences break off after their second word.
    return has_noun and (place.before in ("A", "An") or (has_determiner and _is_tied(left)))


def is_dash(place: Place) -> bool:
    return place.right.lower() in _FUNCTION_WORDS and not is_compound(place, has_dash=True)


def is_link(word: str) -> bool:
    """Whether the word is inside a compound if it has a `-` on both sides."""
    return word in _LINKS


def _is_participle(word: str) -> bool:
    if word in _PARTICIPLES:
        return True
    return len(word) > 3 and word.endswith("ed") and not word.endswith("eed") and word not in _NOT_PARTICIPLES


def _is_tied(word: str) -> bool:
    """Whether a phrase can hardly end with it, after a determiner."""
    return word in _FUNCTION_WORDS - {"one", "will", "can", "back"} or _is_participle(word)
