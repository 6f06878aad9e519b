"""Score one row in Python, step for step as `score_query.py` does in SQL."""

import hashlib
import math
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
from fairsql._model.options import names_in
from fairsql._model.rule import POINTS_PER_NAT, TIE_HASH_DIGITS, Cut
from fairsql._scoring import statuses
from fairsql._scoring.output import OutputOptions, probability_from_log_odds, score_line, spelled_label
from fairsql._scoring.reasons import bin_ranks

_WANTED = {"text": "text", "number": "a number", "boolean": "True or False", "time": "a date or a datetime"}

Row = Mapping[str, Any]


class Decider:
    """Holds what can be worked out once for a model."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted, rule = fitted, fitted.rule
        self._id = rule.id
        self._finders = [bin_finder(bins) for bins in rule.features]
        self._groups = {tuple(map(key_of, member)): group for group, member in enumerate(rule.groups.members)}
        self._bounds = statuses.bounds_of(fitted)
        self._usual = [bins.column.name for bins in statuses.usual_features(fitted)]

    @cached_property
    def _ranks(self) -> list[list[tuple[int, ...]]]:
        return [bin_ranks(self._fitted, card) for card in range(len(self._fitted.rule.cards))]

    def decide(self, given: object, output: OutputOptions) -> dict[str, Any]:
        fitted, rule, row = self._fitted, self._fitted.rule, as_row(given)
        output.require_facts(fitted)
        wording = output.wording(fitted)
        kept = [field_name(row, name, "keep=") for name in names_in("keep", output.keep)]
        output.require_no_clash(kept)

        read = [rule.score] if rule.score else [bins.column for bins in rule.features]
        values = {column.name: value_of(row, column) for column in read}
        key = key_text(row, rule.tie_break) if rule.tie_break else None
        found = [find(value) for find, value in zip(self._finders, values.values(), strict=False)]
        card = 0 if rule.blind else self._groups.get(tuple(key_of(value_of(row, c)) for c in rule.groups.columns))
        score = None if card is None else self._score(card, values, found)
        status = self._status(card, score, values, found, output)

        added: dict[str, Any] = dict.fromkeys(output.added) | {"status": status}
        if card is not None and score is not None:
            cut = rule.cards[card].cut
            added["margin"] = (score - cut.cutoff) / (1 if rule.score else POINTS_PER_NAT)
            if status not in output.withheld:
                added["decision"] = added["prediction"] = selected = _is_selected(score, cut, key)
                if target := fitted.target:
                    added["prediction"] = spelled_label(target, selected)
            if output.reasons:
                reasons = self._reasons(card, found, wording)[: output.reasons]
                added |= {f"reason_{n}": reason for n, reason in enumerate(reasons, start=1)}
            added |= self._scaled(card, score, output)
        if output.model_id:
            added["model"] = self._id
        return {name: row[name] for name in kept} | {output.prefix + name: value for name, value in added.items()}

    def _score(self, card: int, values: Row, found: list[int | None]) -> float | None:
        rule = self._fitted.rule
        if rule.score:
            score: float | None = values[rule.score.name]
            return 0 - score if score is not None and rule.lower_is_better else score
        own = rule.cards[card]
        return float(own.offset + sum(points[b] for points, b in zip(own.points, found, strict=True) if b is not None))

    def _status(
        self,
        card: int | None,
        score: float | None,
        values: dict[str, Value],
        found: list[int | None],
        output: OutputOptions,
    ) -> str:
        applies = {
            "unknown_group": card is None,
            "missing_score": score is None,
            "mostly_missing": sum(key_of(values[name]) is None for name in self._usual) > len(self._usual) // 2,
            "out_of_range": any(bounds.exclude(values[bounds.column.name]) for bounds in self._bounds),
            "pooled_group": card is not None and self._fitted.rule.cards[card].pooled,
            "unseen_value": None in found,
        }
        return next((status for status in statuses.in_order(output.withheld) if applies[status]), "ok")

    def _reasons(self, card: int, found: list[int | None], wording: list[str]) -> list[str]:
        ranks = [own[-1 if b is None else b] for own, b in zip(self._ranks[card], found, strict=True)]
        return list(dict.fromkeys(wording[rank % len(ranks)] for rank in sorted(ranks, reverse=True) if rank))

    def _scaled(self, card: int, score: float, output: OutputOptions) -> dict[str, float]:
        if not output.probability and output.scale is None:
            return {}
        odds = self._fitted.odds[card]
        log_odds = odds.intercept + odds.slope / POINTS_PER_NAT * score
        scaled = {"probability": probability_from_log_odds(log_odds)} if output.probability else {}
        if output.scale is not None:
            start, rise = score_line(output.scale)
            scaled["score"] = start + rise * log_odds
        return scaled


def _is_selected(score: float, cut: Cut, key: str | None) -> bool:
    if key is None or score != cut.cutoff:
        return score >= cut.cutoff
    digest = hashlib.md5(key.encode(errors="replace"), usedforsecurity=False).hexdigest()
    return int(digest[:TIE_HASH_DIGITS], 16) >= cut.tie


_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def as_row(row: Any) -> Row:
    """A mapping, or what acts as one, such as a row of a pandas frame."""
    if isinstance(row, dict):
        return row
    if not hasattr(row, "keys"):
        raise FairSQLError(f"decide takes one row as a mapping from column names to values, not {type(row).__name__}.")
    return dict(row)


def field_name(row: Row, name: str, wanted_for: str) -> str:
    """The field of that name, or else the only one that differs from it just in case."""
    if name in row:
        return name
    names = [key for key in row if isinstance(key, str)]
    found = [key for key in names if key.lower() == name.lower()]
    if len(found) != 1:
        hint = suggestion(name, names) or " Pass None for a value that is not known."
        raise FairSQLError(f"The row has no field {name!r}, which {wanted_for} needs.{hint}")
    return found[0]


def value_of(row: Row, column: Column) -> Value:
    """As text or a float; None if it is NULL or NaN."""
    given = row[field_name(row, column.name, "the model")]
    value = _read(given, column.family)
    if value is None and not _is_null(given):
        raise _mistyped(column, given, _WANTED[column.family])
    if isinstance(value, float) and column.bands:
        return float(bisect_right([band_start(cut) for cut in column.bands], value))
    return value


def key_text(row: Row, column: Column) -> str:
    """A tie_break key as it is hashed."""
    given = row[field_name(row, column.name, "the model")]
    text = _read(given, "text") if column.kind == "text" or isinstance(given, Integral) else None
    if text is None and not _is_null(given):
        raise _mistyped(column, given, "text" if column.kind == "text" else "a whole number, as an int")
    return str(text or "")


def bin_finder(bins: Bins) -> Callable[[Value], int | None]:
    """From a value to its bin; None for a value never seen."""
    missing = bins.missing_bin
    if isinstance(bins, Ranges):
        return lambda value: bins.bin_of(value) if isinstance(value, float) else missing
    places, other = dict(zip(bins.keys, bins.places, strict=True)), bins.size - 1 if bins.other else None
    return lambda value: missing if (key := key_of(value)) is None else places.get(key, other)


def _read(given: Any, family: str) -> Value:
    """None for a missing value, and for one of another sort."""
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
    """None, and what NumPy and pandas have in its place."""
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
