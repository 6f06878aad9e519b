"""What a cutoff rule can ask about the rows' scores, and the queries that answer for any kind of score."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pyarrow as pa

from fairsql._counting.results import ints
from fairsql._counting.rows import CELL, FOLD, LABEL, LABELS, WEIGHT, Rows
from fairsql._model.arrays import Ints
from fairsql._model.columns import Column
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffChoice, CutoffCurve, doubled_target
from fairsql._scores.histogram import SELECTION_RATE, Histogram, RateMetric, Tally
from fairsql._scores.points_query import SCORE, is_selected, per_group
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select

TRAINING, HELD_OUT = 0, 1  # the folds of `Rows.holding_out`. Without cross-validation every row is in the first


class Scores(ABC):
    """The scores of a table's rows. Answers are cached, since each costs a pass over the table."""

    def __init__(self, rows: Rows, scored: Select) -> None:
        """`scored` is `rows.query()` with one more column, `SCORE`."""
        self.rows = rows
        self._scored = scored
        self._tallies: dict[tuple[Cut, ...], Tally] = {}
        self._single_cutoffs: dict[object, Cut] = {}

    @property
    def totals(self) -> Ints:
        """The training weight that gets a decision, by group and label. Knocked-out rows always get one."""
        return self.rows.all_totals

    @property
    def unscored(self) -> float:
        """The weighted number of rows that have no score."""
        return int(self.rows.all_totals.sum() - self.totals.sum()) / self.rows.unit

    @abstractmethod
    def histograms(self) -> list[Histogram]:
        """Return the training rows' histogram for each group."""

    @abstractmethod
    def together(self, scored_as: int | None = None) -> "Scores":
        """Return all rows as one group. With `scored_as`, every row is scored by that group's card."""

    @abstractmethod
    def coarse_margins(self, cutoffs: Sequence[Cut], tally: Tally) -> list[Histogram]:
        """Return each group's training rows by margin, which is rounded down to the start of a narrow band."""

    def histograms_exact_at(self, rates: Mapping[int, Fraction], metric: RateMetric) -> list[Histogram]:
        """Return histograms in which no two scores share a bucket where a group crosses its rate."""
        return self.histograms()

    def cutoffs_at_rates(
        self, rates: Mapping[int, Fraction], metric: RateMetric, tie_break: Column | None
    ) -> dict[int, Cut]:
        """Return, for each group in `rates`, the cutoff nearest its rate. With `tie_break`, ties are split."""
        histograms = self.histograms_exact_at(rates, metric)
        choices = {
            group: CutoffCurve.of(histograms[group], metric).choose(rate, split_ties=tie_break is not None)
            for group, rate in rates.items()
        }
        tie_hashes = self._lowest_selected_hashes(choices, tie_break, metric) if tie_break else {}
        return {group: Cut(choice.cutoff, tie_hashes.get(group, 0)) for group, choice in choices.items()}

    def quantiles(self, rate: Fraction, fixed: Mapping[int, Cut]) -> list[Cut]:
        """Return each group's cutoff nearest the selection rate. The groups in `fixed` keep the cutoff given there."""
        groups = range(self.rows.groups)
        rates = {group: rate for group in groups if group not in fixed}
        cutoffs = {**self.cutoffs_at_rates(rates, SELECTION_RATE, None), **fixed}
        return [cutoffs[group] for group in groups]

    def single_cutoff(
        self,
        rate: Fraction,
        tie_break: Column | None,
        metric: RateMetric = SELECTION_RATE,
        scored_as: int | None = None,
    ) -> Cut:
        """Return the one cutoff that gives this rate to all rows `together`."""
        question = (rate, tie_break, metric, scored_as)
        if question not in self._single_cutoffs:
            everyone = self.together(scored_as)
            if tie_break is None and metric == SELECTION_RATE:
                self._single_cutoffs[question] = everyone.quantiles(rate, {})[0]
            else:
                self._single_cutoffs[question] = everyone.cutoffs_at_rates({0: rate}, metric, tie_break)[0]
        return self._single_cutoffs[question]

    def tally(self, cutoffs: Sequence[Cut], tie_break: Column | None = None) -> Tally:
        """Return the weight that each group's cutoff selects and refuses, by deciding every row in the database."""
        if tuple(cutoffs) not in self._tallies:
            result = self.rows.source.fetch(tally_query(self.rows, self._scored, cutoffs, tie_break))
            self.rows.require_unchanged(result["cell"].null_count == 0)
            result = result.drop_null()  # the rows with no score
            refused, selected = self.rows.to_array(result, ints(result["selected"]), 2)
            held_out = Tally(refused[HELD_OUT], selected[HELD_OUT]) if self.rows.fold else None
            tally = Tally(refused[TRAINING] + self.rows.knocked_out, selected[TRAINING], held_out)
            self.rows.require_unchanged(np.array_equal(tally.totals, self.totals))
            self._tallies[tuple(cutoffs)] = tally
        return self._tallies[tuple(cutoffs)]

    def _with_knocked_out(self, histograms: Sequence[Histogram]) -> list[Histogram]:
        """Return each group's histogram of training rows with the weight that its knock-outs refuse."""
        pairs = zip(histograms, self.rows.knocked_out_totals, strict=True)
        return [replace(histogram, knocked_out=by_label) for histogram, by_label in pairs]

    def _lowest_selected_hashes(
        self, choices: Mapping[int, CutoffChoice], tie_break: Column, metric: RateMetric
    ) -> dict[int, int]:
        """Return, for each group that selects only some of the rows on its cutoff, the key hash that splits them."""
        targets = {group: doubled_target(choice.keep, 1) for group, choice in choices.items() if choice.keep}
        if not targets:
            return {}
        cutoffs = {group: choices[group].cutoff for group in targets}
        tied_rows = tied_rows_query(self.rows, self._scored, tie_break, cutoffs, metric)
        with_cutoffs = quantile_query(self.rows, tied_rows, targets, {})
        keys = [s.column("cell"), s.column("cutoff")]
        hashes = self._read_cutoffs(self.rows.source.fetch(s.select({}, with_cutoffs, carry=keys, group=keys)))
        self.rows.require_unchanged(hashes.keys() == targets.keys())
        return hashes

    def _read_cutoffs(self, result: pa.Table) -> dict[int, int]:
        """Return each group's `cutoff` from a result that is built on `quantile_query`."""
        _, groups, _ = self.rows.decode_cells(result)
        return dict(zip(groups.tolist(), result["cutoff"].to_pylist(), strict=True))


def histogram_query(rows: Rows, scored: Expr) -> Select:
    """Select the `weight` of each `cell` and `score`."""
    keys = {"cell": s.column(CELL), "score": s.column(SCORE)}
    return s.select({**keys, "weight": rows.total()}, scored, group=list(keys.values()))


def quantile_query(rows: Rows, scored: Expr, doubled_targets: Mapping[int, int], fixed: Mapping[int, float]) -> Select:
    """Select the rows of `histogram_query`, each with its group's `cutoff`. Scores must be whole numbers.

    A running total down a group's training scores finds the cutoff nearest its target, as `doubled_target` explains.
    The groups in `fixed` keep the cutoff given there.
    """
    cell = s.column("cell")
    score = s.column("score")
    training_cells = LABELS * rows.groups
    group_of_cell = s.cast(s.call("floor", s.div(s.mod(cell, training_cells), LABELS)), "INT")
    training_weight = s.case([(s.lt(cell, training_cells), s.column("weight"))], 0)
    counted = s.extend(histogram_query(rows, scored), {"group": group_of_cell, "trained": training_weight})

    group = s.column("group")
    given = [(number, int(cutoff)) for number, cutoff in fixed.items()]
    if fixed.keys() >= doubled_targets.keys():
        return s.extend(counted, {"cutoff": s.case(given, on=group)})
    total = s.call("sum", s.column("trained"))
    highest_first = [s.descending(score)]
    sums = {
        "running": s.over(total, [group], highest_first),
        "at_score": s.over(total, [group], highest_first, peers_only=True),
    }

    in_training = s.gt(s.column("at_score"), 0)
    doubled_midpoint = s.sub(s.mul(2, s.column("running")), s.column("at_score"))
    selected = s.all_of(in_training, s.lt(doubled_midpoint, s.case(doubled_targets.items(), on=group)))
    lowest_selected = s.over(s.call("min", s.case([(selected, score)])), [group])
    above_all = s.add(s.over(s.call("max", s.case([(in_training, score)])), [group]), 1)
    cutoff = s.case(given, s.coalesce(lowest_selected, above_all), on=group)
    return s.extend(s.extend(counted, sums), {"cutoff": cutoff})


def tied_rows_query(rows: Rows, scored: Expr, key: Column, cutoffs: Mapping[int, float], metric: RateMetric) -> Select:
    """Select the training rows that are exactly on their group's cutoff, with the hash of their key as the score."""
    cutoff = per_group([rows.values.literal(cutoffs.get(group)) for group in range(rows.groups)])
    tied = s.all_of(
        s.eq(s.column(SCORE), cutoff), s.eq(s.column(FOLD), TRAINING), s.is_in(s.column(LABEL), metric.labels)
    )
    return s.select({SCORE: rows.values.tie_hash(key)}, scored, carry=[s.column(CELL), s.column(WEIGHT)], where=tied)


def tally_query(rows: Rows, scored: Expr, cutoffs: Sequence[Cut], tie_break: Column | None) -> Select:
    """Select each `cell`'s `weight` by whether it is `selected`: 1, 0, or NULL for the rows with no score."""
    tie_hash = rows.values.tie_hash(tie_break) if tie_break else None
    group_cutoff = per_group([rows.values.literal(cutoff.cutoff) for cutoff in cutoffs])
    selected = s.cast(is_selected(group_cutoff, cutoffs, tie_hash), "INT")
    decided = s.select(
        {"cell": s.column(CELL), "selected": selected},
        rows.values.dialect.fence(s.extend(scored, {})),
        carry=[s.column(WEIGHT)],
    )
    keys = [s.column("cell"), s.column("selected")]
    return s.select({"weight": rows.total()}, decided, carry=keys, group=keys)
