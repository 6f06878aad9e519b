"""Score one row in Python, step for step as `query.py` does in SQL."""

import hashlib
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from typing import Any
from uuid import UUID

import numpy as np

from fairsql._model.bins import Bins, Ranges
from fairsql._model.columns import Column, Value, band_start, key_of
from fairsql._model.errors import FairSQLError, suggestion
from fairsql._model.fitted import Fitted
from fairsql._model.knockouts import is_unclear, says_yes
from fairsql._model.options import names_in
from fairsql._model.rule import INTEGER_SPELLING, POINTS_PER_NAT, TIE_HASH_DIGITS, Cut
from fairsql._scorecards.scaled import score_line
from fairsql._scoring import statuses
from fairsql._scoring.output import OutputOptions, probability_from_log_odds, spelled_label
from fairsql._scoring.reasons import Ranks, bin_ranks
from fairsql._scoring.wording import Wording

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EXPECTED_TYPES = {"text": "text", "number": "a number", "boolean": "True or False", "time": "a date or a datetime"}

Row = Mapping[str, Any]


class Decider:
    """Scores single rows. It prepares once whatever does not depend on the row."""

    def __init__(self, fitted: Fitted) -> None:
        rule = fitted.rule
        self._fitted = fitted
        self._id = rule.id
        self._bin_finders = {bins.column.name: bin_finder(bins) for bins in rule.features}
        self._groups = {tuple(map(key_of, member)): group for group, member in enumerate(rule.groups.members)}
        self._score_aliases = dict(rule.score_aliases)
        self._bounds = statuses.bounds_of(fitted)
        self._unlabelled = [(entry, bin_finder(entry.categories)) for entry in statuses.unlabelled_values_of(fitted)]
        self._usual_features = [bins.column.name for bins in statuses.usual_features(fitted)]

    @cached_property
    def _ranks_by_card(self) -> list[Ranks]:
        return [bin_ranks(self._fitted, card) for card in range(len(self._fitted.rule.cards))]

    def decide(self, given: object, output: OutputOptions) -> dict[str, Any]:
        """Return the fields in `keep`, and the columns that the scoring query would add."""
        fitted = self._fitted
        rule = fitted.rule
        row = as_row(given)
        output.require_facts(fitted)
        wording = output.wording(fitted)
        kept = [field_name(row, name, "keep=") for name in names_in("keep", output.keep)]
        output.require_no_clash(fitted, kept)

        columns = [rule.score] if rule.score else [bins.column for bins in rule.features]
        values = {column.name: value_of(row, column) for column in (*columns, *rule.knockouts)}
        key = key_text(row, rule.tie_break) if rule.tie_break else None
        bin_indexes = [find_bin(values[name]) for name, find_bin in self._bin_finders.items()]
        card = self._card_index(row)
        score = None if card is None else self._score(card, values, bin_indexes)
        status = self._status(card, score, values, bin_indexes, output)

        added: dict[str, Any] = dict.fromkeys(output.added(fitted)) | {"status": status}
        reasons = []
        if card is not None and score is not None:
            cut = rule.cards[card].cut
            added["margin"] = (score - cut.cutoff) / (1 if rule.score else POINTS_PER_NAT)
            if status not in output.withheld:
                added["decision"] = _is_selected(score, cut, key)
            if output.reasons:
                reasons = self._reasons(card, bin_indexes, wording)
            added |= self._probability_and_scaled_score(card, score, output)
            if output.points:
                names = [f"points_{bins.column.name}" for bins in rule.features]
                added["points"] = rule.in_points(int(score))
                added |= dict(zip(names, map(rule.in_points, self._points(card, bin_indexes)), strict=True))
        knockouts = [text for column, text in output.knockout_wording(fitted).items() if says_yes(values[column.name])]
        if knockouts:
            added["decision"] = False
        if (selected := added["decision"]) is not None:
            added["prediction"] = spelled_label(fitted.target, selected) if fitted.target else selected
        reasons = [*dict.fromkeys(knockouts), *reasons][: output.reasons]
        added |= {f"reason_{n}": reason for n, reason in enumerate(reasons, start=1)}
        if output.model_id:
            added["model"] = self._id
        return {name: row[name] for name in kept} | {output.prefix + name: value for name, value in added.items()}

    def _card_index(self, row: Row) -> int | None:
        """Return the index of the row's card, or None for a group that the fit never saw."""
        rule = self._fitted.rule
        if rule.blind:
            return 0
        return self._groups.get(tuple(key_of(value_of(row, column)) for column in rule.groups.columns))

    def _score(self, card: int, values: Row, bin_indexes: list[int | None]) -> float | None:
        rule = self._fitted.rule
        if rule.score:
            score: float | None = values[rule.score.name]
            if score is None:
                return None
            if rule.lower_is_better:
                score = 0 - score
            return self._score_aliases.get(score, score)
        return float(rule.cards[card].offset + rule.base_points + sum(self._points(card, bin_indexes)))

    def _points(self, card: int, bin_indexes: list[int | None]) -> list[int]:
        """Return the row's stored points in each feature."""
        rule = self._fitted.rule
        by_feature = zip(rule.cards[card].points, bin_indexes, rule.unseen_points, strict=True)
        return [unseen if index is None else points[index] for points, index, unseen in by_feature]

    def _status(
        self,
        card: int | None,
        score: float | None,
        values: dict[str, Value],
        bin_indexes: list[int | None],
        output: OutputOptions,
    ) -> str:
        missing = sum(key_of(values[name]) is None for name in self._usual_features)
        answers = [values[column.name] for column in self._fitted.rule.knockouts]
        applies = {
            "knocked_out": any(map(says_yes, answers)),
            "unknown_group": card is None,
            "missing_score": score is None,
            "mostly_missing": missing > len(self._usual_features) // 2,
            "out_of_range": any(bounds.exclude(values[bounds.column.name]) for bounds in self._bounds),
            "pooled_group": card is not None and self._fitted.rule.cards[card].pooled,
            "unseen_value": None in bin_indexes or self._has_unlabelled_value(values) or any(map(is_unclear, answers)),
        }
        return next((status for status in statuses.in_order(output.withheld) if applies[status]), "ok")

    def _has_unlabelled_value(self, values: dict[str, Value]) -> bool:
        for entry, find_bin in self._unlabelled:
            index = find_bin(values[entry.categories.column.name])
            if index is not None and entry.flags[index]:
                return True
        return False

    def _reasons(self, card: int, bin_indexes: list[int | None], wording: list[Wording]) -> list[str]:
        by_feature = zip(self._ranks_by_card[card], bin_indexes, strict=True)
        ranks = [by_bin[-1 if index is None else index] for by_bin, index in by_feature]
        features = [rank % len(ranks) for rank in sorted(ranks, reverse=True) if rank]
        return list(dict.fromkeys(wording[feature].of(bin_indexes[feature]) for feature in features))

    def _probability_and_scaled_score(self, card: int, score: float, output: OutputOptions) -> dict[str, float]:
        if not output.probability and output.scale is None:
            return {}
        odds = self._fitted.odds[card]
        log_odds = odds.intercept + odds.slope / POINTS_PER_NAT * score
        added = {}
        if output.probability:
            added["probability"] = probability_from_log_odds(log_odds)
        if output.scale is not None:
            at_even_odds, rise = score_line(output.scale)
            added["score"] = at_even_odds + rise * log_odds
        return added


def _is_selected(score: float, cut: Cut, key: str | None) -> bool:
    if key is None or score != cut.cutoff:
        return score >= cut.cutoff
    digest = hashlib.md5(key.encode(errors="replace"), usedforsecurity=False).hexdigest()
    return int(digest[:TIE_HASH_DIGITS], 16) >= cut.tie


def as_row(row: Any) -> Row:
    """Return a mapping, or what acts as one, such as a row of a pandas frame, as a dict."""
    if isinstance(row, dict):
        return row
    if not hasattr(row, "keys"):
        raise FairSQLError(f"decide takes one row as a mapping from column names to values, not {type(row).__name__}.")
    return dict(row)


def field_name(row: Row, name: str, wanted_for: str) -> str:
    """Return the row's key for a column: the name itself, or else the only key that differs just in its case."""
    if name in row:
        return name
    names = [key for key in row if isinstance(key, str)]
    matches = [key for key in names if key.lower() == name.lower()]
    if len(matches) != 1:
        hint = suggestion(name, names) or " Pass None for a value that is not known."
        raise FairSQLError(f"The row has no field {name!r}, which {wanted_for} needs.{hint}")
    return matches[0]


def value_of(row: Row, column: Column) -> Value:
    """Return a field as SQL would read it: as text or a float, and as None if it is NULL or NaN."""
    given = row[field_name(row, column.name, "the model")]
    value = _read(given, column.family)
    if value is None and not _is_null(given):
        raise _mistyped(column, given, _EXPECTED_TYPES[column.family])
    if isinstance(value, float) and column.bands:
        return float(bisect_right([band_start(cut) for cut in column.bands], value))
    return value


def key_text(row: Row, column: Column) -> str:
    """Return a `tie_break` key as the text that is hashed."""
    given = row[field_name(row, column.name, "the model")]
    text = _read(given, "text")
    if text is None and not _is_null(given):
        raise _mistyped(column, given, "text" if column.kind == "text" else "a whole number, as an int")
    key = str(text or "")
    if column.kind != "integer" or not key:
        return key
    for pattern, replacement in INTEGER_SPELLING:
        key = re.sub(pattern, replacement, key)
    return key or "0"


def bin_finder(bins: Bins) -> Callable[[Value], int | None]:
    """Return a function that gives a value's bin, or None for a value that is in no bin."""
    if not isinstance(bins, Ranges):
        return bins.value_finder()
    missing_bin = bins.missing_bin
    find_number = bins.number_finder()
    return lambda value: find_number(value) if isinstance(value, float) else missing_bin


def _read(given: Any, family: str) -> Value:
    """Convert a Python value to text or a float. It is None if it is missing, or not of the column's family."""
    if isinstance(given, str):
        return given if family == "text" else None
    if isinstance(given, bool | np.bool_):
        return float(given) if family == "boolean" else None
    if family == "text":
        return str(given) if isinstance(given, Integral | UUID) else None
    if family == "number" and isinstance(given, int | float | Decimal | Real):
        try:
            return None if math.isnan(given) else float(given)
        except (OverflowError, ValueError):
            return None
    return _seconds(given) if family == "time" and not _is_null(given) else None


def _seconds(moment: object) -> float | None:
    if isinstance(moment, np.datetime64):
        moment = moment.astype("datetime64[us]").item()
    if not isinstance(moment, date):
        return None
    clock = moment if isinstance(moment, datetime) else datetime(moment.year, moment.month, moment.day)
    zoned = clock.replace(tzinfo=UTC) if clock.utcoffset() is None else clock
    return float(datetime.__sub__(zoned, _EPOCH) // timedelta(seconds=1))  # pandas' own subtraction can overflow


def _is_null(given: object) -> bool:
    """Return whether a value is None, or one of the forms that NumPy, pandas and Decimal have for it."""
    if isinstance(given, Decimal):
        return given.is_nan()
    if isinstance(given, float | np.floating | np.datetime64):
        return bool(np.isnan(given))
    return given is None or type(given).__name__ in ("NAType", "NaTType")


def _mistyped(column: Column, given: object, wanted: str) -> FairSQLError:
    return FairSQLError(
        f"The field {column.name!r} must be {wanted}, or None, as in the rows that the model was fitted on. "
        f"It is the {type(given).__name__} {given!r:.80}."
    )
