"""Guess what a column or a label means from its words, and find the value that a caller means."""

import re
from decimal import Decimal
from itertools import pairwise
from numbers import Real

from fairsql._model.columns import Column, Value, key_of

_LABEL_NAMES = {"target", "label", "class", "y", "outcome"}
_SEX_NAMES = {"sex", "gender"}
_PROTECTED_WORDS = {*_SEX_NAMES, "race", "ethnicity", "ethnic", "religion"}
_IDENTIFIER_WORDS = {"id", "key", "pk", "uuid", "ssn", "rowid", "rownum"}
_KEY_WORDS = {*_IDENTIFIER_WORDS, "index", "number", "no", "nr"}
_PERSON_WORDS = {"candidate", "applicant", "person", "employee", "worker", "individual"}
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
_AROUND_AGE = re.compile(
    r"age|in|of|at|y(ea)?rs?|band|group|range|application|(co)?(applicant|borrower)|customer|client"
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
    """The words of a snake_case or camelCase name, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def names_label(name: str) -> bool:
    """Whether this is a usual name for a target column."""
    return name.strip().lower() in _LABEL_NAMES


def names_sex(name: str) -> bool:
    return name.strip().lower() in _SEX_NAMES


def names_protected(name: str) -> bool:
    """Whether the name has a word for sex, race, ethnicity or religion."""
    return not _PROTECTED_WORDS.isdisjoint(_words(name))


def names_key(name: str) -> bool:
    """Whether the name suggests a key, as `loan_id` and `account_no` do."""
    words = _words(name)
    return bool(words) and (words[-1] in _KEY_WORDS or words[0] == "id")


def names_identifier(name: str) -> bool:
    """Whether the name surely means an identifier, as `loan_id` does, even if its values repeat."""
    words = _words(name)
    return bool(words) and (words[-1] in _IDENTIFIER_WORDS or words[0] == "id")


def names_person(name: str) -> bool:
    """Whether the name is that of a person's key, as `candidate_id` and `Applicant Email` are."""
    words = _words(name)
    return len(words) == 2 and words[0] in _PERSON_WORDS and words[1] in (*_KEY_WORDS, "email")


def names_group(name: str) -> bool:
    """Whether the name is that of a protected group, as `is_hispanic` is and `white_collar` is not."""
    words = [word for word in _words(name) if not _AROUND_A_GROUP_WORD.fullmatch(word)]
    return bool(words) and all(map(_GROUP_WORD.fullmatch, words))


def names_age(name: str) -> bool:
    """Whether the name is that of a person's age, as `age_in_years` is and `account_age` is not."""
    words = _words(name)
    return "age" in words and all(word in _PERSON_WORDS or _AROUND_AGE.fullmatch(word) for word in words)


def names_sometimes_protected(name: str) -> bool:
    """Whether the name suggests age, marital status or the like, which the law protects in some uses only."""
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
    if _GOOD_WORDS.fullmatch(key):
        return True
    return False if _BAD_WORDS.fullmatch(key) else None


def matching(given: object, column: Column, values: list[Value]) -> int | None:
    """The position of the value that the caller means, whichever type they wrote it in."""
    written = _key_of_argument(given)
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


def _key_of_argument(given: object) -> Value:
    if hasattr(given, "item"):  # a NumPy scalar
        given = given.item()
    if given is None:
        return None
    return key_of(float(given) if isinstance(given, Real | Decimal) else str(given))


def _number(value: Value) -> float | None:
    try:
        return None if value is None else float(value)
    except ValueError:
        return None
