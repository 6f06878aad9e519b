"""What names and labels say about a column's role."""

import re
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from numbers import Real

from fairsql._model.columns import Column, Value, key_of

_LABEL_NAMES = {"target", "label", "class", "y", "outcome"}
_SEX_NAMES = {"sex", "gender"}
_PROTECTED_WORDS = {*_SEX_NAMES, "race", "ethnicity", "ethnic", "religion"}
_IDENTIFIER_WORDS = {"id", "key", "pk", "uuid", "ssn", "rowid", "rownum"}
_KEY_WORDS = {*_IDENTIFIER_WORDS, "index", "number", "no", "nr"}
_GROUP_WORD = re.compile(
    r"(non)?((fe)?males?|(wo)?m[ae]n|binary|black|white|caucasian|african|hispanic|latin[aox]|asian|pacific|islander"
    r"|indian|indigenous|hawaiian|minority|muslim|christian|catholic|jewish|hindu|sikh|buddhist)"
)
_AROUND_A_GROUP_WORD = re.compile(
    r"is|non?|not|or|flag|ind|indicator|dummy|yn|american|native|(co)?(applicant|borrower)"
)
_PROTECTED_IN_SOME_USES = re.compile(
    r"\b(age|dob|birth\w*|born|marital|married|nationality|citizen\w*|foreign|disab\w+|veteran"
    r"|(native|origin) country|(national|country of) origin)\b"
)
_ADVERSE_WORD = re.compile(
    r"den(y|ied|ial)|reject(ed|ion)?|declined?|refus(ed|al)|default(ed|er)?|bad|fraud(ulent)?|delinquen(t|cy)|dlq"
    r"|charged?off|writ(e|ten)off|bankrupt(cy)?|foreclos(ed|ure)|fail(ed|ure)?|fired|terminated|dismissed|dropout"
    r"|recid(ivism)?|re(arrest|offend)(ed)?|churn(ed)?|attrition|adverse|late|overdue|unpaid|ineligible|disqualified"
)
_NEGATIONS = {"no", "not", "non", "never", "without"}

_INCOME = r"=?\s*\$?\d+\s*k\.?"  # ">50K", but not ">30 days late"
_GOOD_WORDS = re.compile(rf">{_INCOME}|approved?|accept(ed)?|good|pass(ed)?|hired?|admit(ted)?|granted|selected")
_BAD_WORDS = re.compile(rf"<{_INCOME}|reject(ed)?|den(y|ied)|declined?|bad|fail(ed)?|refused")
_TRUTH = {
    **dict.fromkeys(["1", "1.0", "true", "t", "yes", "y"], True),
    **dict.fromkeys(["0", "0.0", "-1", "-1.0", "false", "f", "no", "n"], False),
}


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def names_label(name: str) -> bool:
    return name.strip().lower() in _LABEL_NAMES


def names_sex(name: str) -> bool:
    return name.strip().lower() in _SEX_NAMES


def names_protected(name: str) -> bool:
    return not _PROTECTED_WORDS.isdisjoint(_words(name))


def names_key(name: str) -> bool:
    words = _words(name)
    return bool(words) and (words[-1] in _KEY_WORDS or words[0] == "id")


def names_identifier(name: str) -> bool:
    """More surely than `names_key`, so that its values may repeat."""
    words = _words(name)
    return bool(words) and (words[-1] in _IDENTIFIER_WORDS or words[0] == "id")


def names_group(name: str) -> bool:
    """`is_hispanic` does, and `white_collar` does not."""
    words = [word for word in _words(name) if not _AROUND_A_GROUP_WORD.fullmatch(word)]
    return bool(words) and all(map(_GROUP_WORD.fullmatch, words))


def names_sometimes_protected(name: str) -> bool:
    return bool(_PROTECTED_IN_SOME_USES.search(" ".join(_words(name))))


def names_adverse(name: str) -> bool:
    """Whether a yes in this column is bad for the person: `is_bad` and `charged_off`, but not `no_default`."""
    words = _words(name)
    adverse = any(map(_ADVERSE_WORD.fullmatch, [*words, *map("".join, pairwise(words))]))
    return adverse and _NEGATIONS.isdisjoint(words)


def truth(value: Value) -> bool | None:
    """True or False for 1/0, yes/no and their like."""
    return _TRUTH.get(str(key_of(value)))


def sentiment(value: Value) -> bool | None:
    """True or False for labels that say whether they are favorable, such as approved and rejected."""
    key = str(key_of(value))
    return True if _GOOD_WORDS.fullmatch(key) else False if _BAD_WORDS.fullmatch(key) else None


def matching(given: object, column: Column, values: list[Value]) -> int | None:
    """The position of the value that the caller means, whichever type they wrote it in."""
    given = given.item() if hasattr(given, "item") else given
    if isinstance(given, date | datetime):
        given = str(given)
    written = key_of(float(given) if isinstance(given, Real | Decimal) else None if given is None else str(given))
    for position, value in enumerate(values):
        if written in (key_of(value), key_of(column.show(value))):
            return position
    # "yes" may stand for 1 beside 0, but not beside 2; nor may 0 stand for the F beside M.
    all_truths = all(truth(value) is not None for value in values if value is not None)
    for meaning in (_number, truth) if all_truths else (_number,):
        alike = [position for position, value in enumerate(values) if meaning(value) == meaning(written)]
        if meaning(written) is not None and len(alike) == 1:
            return alike[0]
    return None


def _number(value: Value) -> float | None:
    try:
        return None if value is None else float(value)
    except ValueError:
        return None
