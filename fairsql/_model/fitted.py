"""A fitted model: its rule, and what a reviewer needs to know about how it came to be."""

import sys
from fractions import Fraction

from fairsql._model.columns import Habit, Record, Value
from fairsql._model.floats import in_other_type
from fairsql._model.notes import Note
from fairsql._model.roles import InferredAttribute, Target
from fairsql._model.rule import Points, Rule
from fairsql._model.stored_options import StoredOptions

_FLOAT_ERROR = 2.0**-21  # relative; it covers rounding both ends of a span, and the number that is compared with it


class GroupFit(Record, frozen=True):
    """One group's weighted counts, among the rows that set the cutoffs."""

    rows: float
    favorable: float | None
    selected: float
    labelled: float | None = None  # None, like `favorable`, where no label was read


class InferredGroupFit(Record, frozen=True):
    """The estimates for one inferred group, among the rows that set the cutoff."""

    name: str | None  # None for the rows without probabilities
    rows: float
    rate: float | None
    weighted_rate: float | None


class InferredFit(Record, frozen=True):
    """What a model knows of an attribute that was not recorded. No decision depends on it."""

    attribute: InferredAttribute
    compared: tuple[str, ...]  # the groups that are large and distinct enough to balance
    bin_rows: tuple[
        tuple[tuple[float, ...], ...], ...
    ]  # by feature, compared group and bin; an estimate may be negative
    groups: tuple[InferredGroupFit, ...] = ()  # empty if it was recalibrated on a table without the probabilities
    fitted_gap: float | None = None  # among the compared groups, at the first fit


class Settings(Record, frozen=True):
    """The options that the model was fitted with."""

    method: str
    rate: tuple[int, int]  # the overall rate aimed at, or else reached: numerator and denominator
    smoothing: str = "pooled"
    constraint: str = "demographic_parity"
    tolerance: float | None = None
    weight: str | None = None
    recalibrated: bool = False
    min_group_size: float | None = None
    min_impact_ratio: float | None = None
    cost_ratio: float | None = None
    places: int | None = None
    monotone: tuple[tuple[str, str], ...] = ()  # feature, and "up" or "down"
    unknown: tuple[str | float, ...] | None = None  # the sensitive values that, like NULL, are compared with no others
    cutoff: float | None = None  # as the caller gave it, if the model has that very cutoff
    scale: tuple[float, float, float] | None = None  # a score, the odds at that score, and the points that double them


class Span(Record, frozen=True):
    """The lowest and highest finite number of a column in the labelled training rows, without its special codes.

    It covers all rows if no label was read, and in a model of format version 2.
    """

    column: str
    low: float
    high: float
    slack: float = 0.0  # keeps a number on the edge of `allowed` inside it, however its type rounds it

    @staticmethod
    def of(column: str, low: float, high: float) -> "Span":
        """Return a span that has slack if a FLOAT and a DOUBLE would differ on its ends."""
        if in_other_type(low) is None and in_other_type(high) is None:
            return Span(column, low, high)
        return Span(column, low, high, slack=_FLOAT_ERROR * max(abs(low), abs(high)))

    @property
    def allowed(self) -> tuple[float, float]:
        """The span, widened on each side by its own width. The ends are finite, so that infinities lie outside."""
        margin = self.high - self.low + self.slack
        return max(self.low - margin, -sys.float_info.max), min(self.high + margin, sys.float_info.max)


class NoEvidence(Record, frozen=True):
    """The values of one column that no labelled training row had, although they have a bin or are within its span."""

    column: str
    ranges: tuple[tuple[float, float], ...] = ()  # each from a start up to, but not including, a stop
    values: tuple[Value, ...] = ()  # categories and special codes, and None for a missing value
    other: bool = False  # whether the `other` bin had no labelled row
    rows_out_of_range: float = 0.0  # the weighted training rows that this column makes `out_of_range`


class Odds(Record, frozen=True):
    """The log-odds of the favorable label are intercept + slope * points / 1000. Points include a card's offset."""

    slope: float
    intercept: float


class Baseline(Record, frozen=True):
    """The distribution of margins among the rows that set the cutoffs. A check compares a batch with it."""

    cuts: tuple[float, ...]  # each starts a band of `fair_margin`
    rows: tuple[float, ...]  # weighted, by band: one more than the cuts
    accuracy: float | None = None
    auc: float | None = None


class CardFigures(Record, frozen=True):
    """How one card and its cutoff did on the training rows. A figure that is undefined there is None."""

    cutoff: float  # as a total is stored
    rate: float
    impact_ratio: float | None  # the worst sensitive column's, among the balanced groups
    accuracy: float | None
    auc: float | None


class Balancing(Record, frozen=True):
    """What `blind=True` changed at the fit."""

    start: Points  # the card before it was balanced
    before: CardFigures
    after: CardFigures


class Fitted(Record, frozen=True):
    """Everything that a model file holds."""

    rule: Rule
    settings: Settings
    target: Target | None
    privileged: int | None  # the group that is the paper's S=1
    groups: tuple[GroupFit, ...]  # empty if a blind model was recalibrated on a table without them
    bin_rows: tuple[tuple[tuple[float, ...], ...], ...]  # training rows by feature, group and bin
    source: str  # the name of the table that set the cutoffs
    rows: int  # the number of rows that set the cutoffs, unweighted
    unlabelled: int = 0  # the number of training rows with no label
    inferred: tuple[str, ...] = ()  # the roles that the caller did not name
    left_out: tuple[tuple[str, str], ...] = ()  # column and reason
    notes: tuple[Note, ...] = ()
    unscored: float = 0.0  # weighted rows whose outside score was missing when the cutoffs were set
    labelled_only: bool = False  # `rows`, `groups` and `bin_rows` lack the `unlabelled` rows, as in format version 1
    trained_groups: tuple[GroupFit, ...] = ()  # of a recalibrated model: `groups` as they were at the fit, if known
    habits: tuple[Habit, ...] = ()
    # A model of format version 1 lacks the following.
    spans: tuple[Span, ...] | None = None  # for each numeric feature, or the outside score
    bin_labels: tuple[tuple[tuple[float, float], ...], ...] = ()  # unfavorable and favorable rows by feature and bin
    odds: tuple[Odds, ...] = ()  # by card; none for an outside score
    baseline: Baseline | None = None
    # A model of format version 1 or 2 lacks the following.
    knocked_out: tuple[float, ...] = ()  # weighted training rows by group, which `bin_rows` and `bin_labels` leave out
    no_evidence: tuple[NoEvidence, ...] = ()  # only for the columns that have such values
    options: StoredOptions | None = None  # of the call that first made the model
    estimates: tuple[InferredFit, ...] = ()  # one for each attribute of `inferred=`
    # The training rows in no bin of a given card, by feature and group: those with no value, and the others.
    unbinned: tuple[tuple[tuple[float, float], ...], ...] = ()
    bin_reasons: tuple[tuple[str | None, ...], ...] = ()  # a given card's words by feature and bin, if it has any
    balancing: Balancing | None = None

    @property
    def rate(self) -> Fraction:
        return Fraction(*self.settings.rate)

    def rows_in_no_bin(self, feature: int) -> tuple[tuple[float, float], ...]:
        """Return a feature's entry of `unbinned`, which is empty where every training row is in a bin."""
        return self.unbinned[feature] if self.unbinned else ((0.0, 0.0),) * len(self.rule.groups)

    @property
    def training_rows(self) -> list[float]:
        """Each group's weighted rows at the fit, without those that were knocked out. The model must have features."""
        by_group = zip(self.bin_rows[0], self.rows_in_no_bin(0), strict=True)
        return [sum(by_bin) + sum(in_no_bin) for by_bin, in_no_bin in by_group]

    @property
    def has_one_card(self) -> bool:
        """Whether the scorecard is listed once, for everybody."""
        # Released programs expect rows by group for nbns, and for a version 1 file, which has no spans.
        is_blind = self.rule.blind and self.settings.method != "nbns" and self.spans is not None
        return is_blind or self.rule.own_unit is not None
