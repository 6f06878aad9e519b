"""Note where a card gives older applicants fewer points for their age.

Regulation B lets a validated credit scorecard use age, provided that an applicant of 62 or over is not given a negative
factor or value for it (12 CFR 1002.6(b)(2)(ii)): one less favorable than that of the most favored younger class.
"""

import math
import re
from collections.abc import Sequence

from msgspec.structs import replace

from fairsql._model.bins import Bins, Ranges
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, warning
from fairsql._model.rule import Points
from fairsql._roles import vocabulary

_ELDERLY = 62
_RESTRICTED = "US credit rules restrict that (Regulation B, 12 CFR 1002.6(b)(2))."
_OLDEST = 130  # a column with larger cuts is not in years
_OPEN_ABOVE = re.compile(r"\+|>|over|older|above|plus", re.IGNORECASE)
_OPEN_BELOW = re.compile(r"^\W*(<|under|below)|younger", re.IGNORECASE)


def with_age_note(fitted: Fitted) -> Fitted:
    """Return the model with any such feature named in its note on protected features."""
    findings = _findings(fitted.rule.features, [card.points for card in fitted.rule.cards])
    if not findings:
        return fitted
    text = f"{' '.join(findings)} {_RESTRICTED}"
    notes = list(fitted.notes)
    for index, note in enumerate(notes):
        if note.kind == "protected" and not note.warning:
            notes[index] = replace(note, text=f"{note.text} {text}")
            return replace(fitted, notes=tuple(notes))
    return replace(fitted, notes=(*notes, Note("protected", text)))


def with_age_warning(repaired: Fitted, given: Points) -> Fitted:
    """Return a repaired model with a warning if it has such a feature and the given card had none."""
    rule = repaired.rule
    if _findings(rule.features, [given]) or not _findings(rule.features, [rule.cards[0].points]):
        return repaired
    text = (
        f"The repair counts age against older people, which the given card did not: those of {_ELDERLY} and over can "
        f"get fewer points than younger ones. {_RESTRICTED} To prevent that, make the points rise with age by "
        "monotone=, or take age out of the card."
    )
    return replace(repaired, notes=(*repaired.notes, warning("age", text)))


def _findings(features: Sequence[Bins], cards: Sequence[Points]) -> list[str]:
    findings = [_finding(bins, [card[feature] for card in cards]) for feature, bins in enumerate(features)]
    return [finding for finding in findings if finding]


def _finding(bins: Bins, points_by_card: Sequence[Sequence[int]]) -> str | None:
    if not vocabulary.names_age(bins.column.name) or bins.column.family not in ("number", "text"):
        return None
    younger, older = _bins_by_age(bins)
    if not (younger and older):
        return None
    labels = bins.labels()
    for points in points_by_card:
        worst_older = min(older, key=points.__getitem__)
        best_younger = max(younger, key=points.__getitem__)
        if points[worst_older] < points[best_younger]:
            return (
                f"In {bins.column.name}, people of {_ELDERLY} and over can get fewer points (bin "
                f"{labels[worst_older]!r}) than younger ones (bin {labels[best_younger]!r})."
            )
    return None


def _bins_by_age(bins: Bins) -> tuple[list[int], list[int]]:
    """Return the bins that hold an age under 62, and those that hold one of 62 or over. One may be in both."""
    if isinstance(bins, Ranges):
        if any(cut > _OLDEST for cut in bins.cuts):
            return [], []
        return bins.rising[: bins.bin_of(_ELDERLY - 1) + 1], bins.rising[bins.bin_of(_ELDERLY) :]
    younger = []
    older = []
    for value, index in zip(bins.values, bins.bin_indexes, strict=True):
        # A category such as "25-34" or "65+" is read by its numbers.
        name = bins.column.show(value)
        if ages := [float(number) for number in re.findall(r"\d+(?:\.\d+)?", name)]:
            if (0 if _OPEN_BELOW.search(name) else min(ages)) < _ELDERLY:
                younger.append(index)
            highest = max(ages) - ("under" in name.lower() or "<" in name.replace("<=", ""))
            if (math.inf if _OPEN_ABOVE.search(name) else highest) >= _ELDERLY:
                older.append(index)
    return younger, older
