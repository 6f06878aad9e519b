"""Note where a card gives older applicants fewer points for their age.

Regulation B lets a validated credit scorecard use age, provided that an applicant of 62 or over is not given a negative
factor or value for it (12 CFR 1002.6(b)(2)(ii)): one less favorable than that of the most favored younger class.
"""

import math
import re

from msgspec.structs import replace

from fairsql._model.bins import Bins, Ranges
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note
from fairsql._model.rule import Rule
from fairsql._roles import vocabulary

_ELDERLY = 62
_OLDEST = 130  # a column with larger cuts is not in years
_OPEN_ABOVE = re.compile(r"\+|>|over|older|above|plus", re.IGNORECASE)
_OPEN_BELOW = re.compile(r"^\W*(<|under|below)|younger", re.IGNORECASE)


def with_age_note(fitted: Fitted) -> Fitted:
    """Return the model with any such feature named in its note on protected features."""
    rule = fitted.rule
    findings = [finding for feature in range(len(rule.features)) if (finding := _finding(rule, feature))]
    if not findings:
        return fitted
    text = f"{' '.join(findings)} US credit rules restrict that (Regulation B, 12 CFR 1002.6(b)(2))."
    notes = list(fitted.notes)
    for index, note in enumerate(notes):
        if note.kind == "protected" and not note.warning:
            notes[index] = replace(note, text=f"{note.text} {text}")
            return replace(fitted, notes=tuple(notes))
    return replace(fitted, notes=(*notes, Note("protected", text)))


def _finding(rule: Rule, feature: int) -> str | None:
    bins = rule.features[feature]
    if not vocabulary.names_age(bins.column.name) or bins.column.family not in ("number", "text"):
        return None
    younger, older = _bins_by_age(bins)
    if not (younger and older):
        return None
    labels = bins.labels()
    for card in rule.cards:
        points = card.points[feature]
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
