"""The options that say what the cutoffs should achieve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._model import options as declare
from fairsql._model.arrays import YES, Ints, labelled
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError
from fairsql._model.rule import MOST_POINTS, STEPS_PER_POINT
from fairsql._scores.goal import Goal

_GAP_OPTIONS = ("tolerance", "min_impact_ratio")


class _Unnamed(str):
    """The default of `constraint=`, which a given scorecard must tell from the same word when the caller names it."""


DEFAULT_CONSTRAINT: str = _Unnamed("demographic_parity")


def is_named(constraint: str) -> bool:
    return not isinstance(constraint, _Unnamed)


def _check_rate(name: str, value: object) -> None:
    if str(value) != "best":
        declare.require_number(name, value, "between 0 and 1, or 'best'", lambda x: 0 < x < 1)


def _check_places(name: str, value: object) -> None:
    if value is not None:
        declare.require_whole(name, value, 1, 2**53)


def stored_cutoff(cutoff: float, *, own_unit: bool) -> float:
    """Return the lowest stored total that reaches a `cutoff=` in the unit of a scorecard's points."""
    steps = STEPS_PER_POINT if own_unit else 1
    if 2 * abs(cutoff) * steps > MOST_POINTS:
        raise FairSQLError(
            f"cutoff={cutoff!r} is beyond the total of any scorecard. Give it in the unit of its points."
        )
    return float(math.ceil(round(float(cutoff) * steps, 4)))  # the rounding undoes the error of the product


@dataclass(frozen=True)
class GoalOptions(declare.Options):
    rate: float | str | None = declare.option(
        None,
        "SHARE|best",
        "The share of rows to select, or rate='best' for the most accurate share. By default, the share of favorable "
        "labels.",
        _check_rate,
        form="number or word",
    )
    places: int | None = declare.option(
        None, "N", "How many rows to select, in place of a rate.", _check_places, form="whole"
    )
    cutoff: float | None = declare.number(
        "Select the rows with this many points or more, in place of a rate. It is in the unit of the scorecard's "
        "points, or of score=, and is for a model with one cutoff.",
        "that is finite",
        lambda x: True,
    )
    min_group_size: float | None = declare.number(
        "A group with fewer rows gets the scorecard and cutoff of all rows together. By default, one with under 30 "
        "rows and under 5% of the table.",
        "of 0 or more",
        lambda x: x >= 0,
    )
    constraint: str = declare.choice(
        DEFAULT_CONSTRAINT,
        list(CONSTRAINTS),
        "What is held equal between groups: selection rates, true-positive rates, those and false-positive rates, or "
        "nothing. A given scorecard has none unless you name one or it is made blind.",
    )
    tolerance: float | None = declare.share(
        "The largest gap between groups to allow in return for accuracy, such as 0.05."
    )
    min_impact_ratio: float | None = declare.number(
        "Choose the most accurate model in which each group's selection rate is at least this share of the highest, "
        "such as 0.9.",
        "above 0 and up to 1",
        lambda x: 0 < x <= 1,
    )
    cost_ratio: float | None = declare.number(
        "How many times worse it is to select an unfavorable row than to refuse a favorable one. Use it with "
        "rate='best'.",
        "from 0.001 to 1000",
        lambda x: 0.001 <= x <= 1000,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "constraint", str.__str__(self.constraint))  # as plain text, which a model can store
        self._refuse_beside(f"constraint={self.constraint!r}", CONSTRAINTS[self.constraint].refuses)
        if self.cutoff is not None and not self.repairs:  # a repair's cutoff= is that of the starting card
            self._refuse_beside("cutoff=", ("rate", "places", "tie_break"))
            self._require_one_card("cutoff")
        if self.places:
            self._refuse_beside("places=", ("rate", "weight"))
        if self.places and "blind" not in self.given:  # a blind card meets a tolerance or ratio through its points
            self._refuse_beside("places=", _GAP_OPTIONS)
        if self.cost_ratio is not None and self.rate != "best" and not self._allows_a_gap:
            raise FairSQLError("cost_ratio= decides how many rows are selected, so pass rate='best' with it.")

    def _require_one_card(self, option: str) -> None:
        if not (CONSTRAINTS[self.constraint].ignores_groups or "blind" in self.given):
            blind = ", or blind=True" if "blind" in self.declared() else ""
            raise FairSQLError(
                f"{option}= is for a model that treats everybody alike, and constraint={self.constraint!r} gives each "
                f"group its own cutoff. Pass constraint='none'{blind}."
            )

    def _refuse_beside(self, setting: str, options: Sequence[str]) -> None:
        for option in options:
            if option in self.given:
                raise FairSQLError(f"{setting} does not go with {option}=. Drop one of them.")

    @property
    def _allows_a_gap(self) -> bool:
        """Whether the cutoffs are searched for the highest accuracy within a gap."""
        by_default = CONSTRAINTS[self.constraint].tolerance is not None
        return by_default or any(option in self.given for option in _GAP_OPTIONS)

    @property
    def repairs(self) -> bool:
        """Whether a given scorecard is made blind."""
        return {"scorecard", "blind"} <= self.given.keys()

    @property
    def needs_labels(self) -> bool:
        rate_from_labels = self.rate == "best" or not (self.rate or self.places or self.cutoff is not None)
        seeks_accuracy = self._allows_a_gap and not self.repairs  # a repair seeks the least change
        return rate_from_labels or CONSTRAINTS[self.constraint].needs_labels or seeks_accuracy

    def goal(self, totals: Ints, tie_break: Column | None) -> Goal:
        """Return the goal for rows whose scored weight, by group and label, is `totals`."""
        constraint = CONSTRAINTS[self.constraint]
        return Goal(
            rate=self._rate(totals),
            metric=constraint.metric,
            second_metric=constraint.second_metric,
            tolerance=constraint.tolerance if self.tolerance is None else float(self.tolerance),
            tie_break=tie_break,
            min_ratio=None if self.min_impact_ratio is None else float(self.min_impact_ratio),
            cost=float(self.cost_ratio or 1),
            places=self.places and int(self.places),
        )

    def _rate(self, totals: Ints) -> Fraction | None:
        """Return the overall rate to aim at, which is by default the favorable share of the labels."""
        if self.places:
            if self.places > totals.sum():
                raise FairSQLError(f"places={self.places} is more than the {totals.sum():,} rows that get a score.")
            return Fraction(int(self.places), int(totals.sum()))
        if self.rate is not None:
            return None if self.rate == "best" else Fraction(str(self.rate))  # 0.1 is a tenth, not the nearest float
        if self.cutoff is not None:
            return None
        if not labelled(totals).any():
            raise FairSQLError("No row has both a score and a label, so there is no rate to aim at. Pass rate=.")
        return Fraction(int(totals[:, YES].sum()), int(labelled(totals).sum()))
