"""The questions that are asked of the rows' scores, whatever gives those scores."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
import pyarrow as pa

from fairsql._counting.results import ints
from fairsql._counting.rows import CELL, FOLD, LABEL, LABELS, WEIGHT, Rows, whole_sum
from fairsql._model.arrays import Ints
from fairsql._model.columns import Column
from fairsql._model.rule import Cut
from fairsql._scores import points_query as p
from fairsql._scores.curves import CutoffChoice, CutoffCurve, doubled_target
from fairsql._scores.encoding import WEIGHED
from fairsql._scores.histogram import POINTS_PER_BAND, SELECTION_RATE, Histogram, Margins, RateMetric, Tally
from fairsql._scores.points_query import SCORE
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select


class Scores(ABC):
    """Answers are remembered, since each costs a pass over the table."""

    def __init__(self, rows: Rows, scored: Select) -> None:
        self.rows = rows
        self._scored = scored
        self._tallies: dict[tuple[Cut, ...], Tally] = {}
        self._single_cuts: dict[object, Cut] = {}

    @property
    def totals(self) -> Ints:
        """The training weight that has a score, by group and label."""
        return self.rows.totals

    @property
    def unscored(self) -> float:
        """The weighted rows that have no score."""
        return int(self.rows.totals.sum() - self.totals.sum()) / self.rows.unit

    @abstractmethod
    def histograms(self) -> list[Histogram]:
        """Each group's training scores."""

    @abstractmethod
    def together(self, scored_as: int | None = None) -> "Scores":
        """All rows as one group, with their own scores or else as if they were in the given group."""

    @abstractmethod
    def coarse_margins(self, cuts: Sequence[Cut], tally: Tally) -> Margins:
        """The training rows in narrow bands, each at its lowest margin."""

    def exact_around(self, levels: Mapping[int, Fraction], measure: RateMetric) -> list[Histogram]:
        """The histograms, with every single score apart where a group crosses its level."""
        return self.histograms()

    def choose(self, levels: Mapping[int, Fraction], measure: RateMetric, split_ties: bool) -> dict[int, CutoffChoice]:
        """For each of the groups, the cutoff nearest its level."""
        histograms = self.exact_around(levels, measure)
        return {g: CutoffCurve.of(histograms[g], measure).choose(level, split_ties) for g, level in levels.items()}

    def quantiles(self, rate: Fraction, fixed: Mapping[int, Cut]) -> list[Cut]:
        """Each group's cutoff nearest the rate, except for the groups whose cut is fixed."""
        groups = range(self.rows.groups)
        choices = self.choose({group: rate for group in groups if group not in fixed}, SELECTION_RATE, False)
        return [fixed.get(group) or Cut(choices[group].cutoff) for group in groups]

    def single_cut(
        self,
        level: Fraction,
        tie_break: Column | None,
        measure: RateMetric = SELECTION_RATE,
        scored_as: int | None = None,
    ) -> Cut:
        """The cut that brings all rows `together` to a level."""
        asked = (level, tie_break, measure, scored_as)
        if asked not in self._single_cuts:
            everyone = self.together(scored_as)
            if tie_break is None and measure == SELECTION_RATE:
                self._single_cuts[asked] = everyone.quantiles(level, {})[0]
            else:
                choices = everyone.choose({0: level}, measure, tie_break is not None)
                self._single_cuts[asked] = everyone.split_ties(choices, tie_break, measure)[0]
        return self._single_cuts[asked]

    def split_ties(
        self, choices: Mapping[int, CutoffChoice], tie_break: Column | None, measure: RateMetric
    ) -> dict[int, Cut]:
        """For choices that keep part of a tie, find the key hash that does."""
        keep = {group: choice.keep for group, choice in choices.items() if choice.keep is not None}
        ties: dict[int, int] = {}
        if keep and tie_break:
            cutoffs = {group: choices[group].cutoff for group in keep}
            hashed = with_tie_hashes(self.rows, self._scored, tie_break, cutoffs, measure)
            targets = {group: doubled_target(weight, 1) for group, weight in keep.items()}
            ties = self._cutoffs(self.rows.source.fetch(quantile_query(self.rows, hashed, targets, {})))
            self.rows.require_unchanged(ties.keys() == keep.keys())
        return {group: Cut(choice.cutoff, ties.get(group, 0)) for group, choice in choices.items()}

    def tally(self, cuts: Sequence[Cut], tie_break: Column | None = None) -> Tally:
        if tuple(cuts) not in self._tallies:
            found = self.rows.source.fetch(tally_query(self.rows, self._scored, cuts, tie_break))
            self._remember(cuts, found.drop_null() if found["cell"].null_count == 0 else found)
        return self._tallies[tuple(cuts)]

    def _remember(self, cuts: Sequence[Cut], found: pa.Table) -> None:
        refused, selected = self.rows.to_array(found, ints(found["selected"]), 2)
        self._tallies[tuple(cuts)] = self._by_fold_as_tally(refused, selected)

    def _by_fold_as_tally(self, refused: Ints, selected: Ints) -> Tally:
        tally = Tally(refused[0], selected[0], Tally(refused[1], selected[1]) if self.rows.fold else None)
        self.rows.require_unchanged(np.array_equal(tally.totals, self.totals))
        return tally

    def _cutoffs(self, found: pa.Table) -> dict[int, int]:
        _, groups, _ = self.rows.decode_cells(found)
        return dict(zip(groups.tolist(), found["cutoff"].to_pylist(), strict=True))


def with_points(rows: Rows, points: Expr, cards: int, offsets: Sequence[int]) -> Select:
    if any(offsets):
        points = s.add(points, p.per_group(offsets))
    return s.extend(rows.query(fenced=cards > p.MAX_SPELLED_OUT), {SCORE: points})


def with_outside_score(rows: Rows, score: Column) -> Select:
    return s.extend(rows.query(), {SCORE: p.outside_score(rows.values, rows.values.value(score))})


def with_tie_hashes(rows: Rows, scored: Expr, key: Column, cutoffs: Mapping[int, float], measure: RateMetric) -> Select:
    """The training rows on their group's cutoff, scored by the hash of their key."""
    cutoff = p.per_group([rows.values.literal(cutoffs.get(group)) for group in range(rows.groups)])
    wanted = [s.eq(s.column(SCORE), cutoff), s.eq(s.column(FOLD), 0), s.is_in(s.column(LABEL), measure.labels)]
    carried = [s.column(CELL), s.column(WEIGHT)]
    return s.select({SCORE: rows.values.tie_hash(key)}, scored, carry=carried, where=s.all_of(*wanted))


def histogram_query(rows: Rows, scored: Expr) -> Select:
    """The `weight` of each `cell` and `score`. Whole-number points bound its size."""
    keys = {"cell": s.column(CELL), "score": s.column(SCORE)}
    return s.select({**keys, "weight": rows.total()}, scored, group=list(keys.values()))


def quantile_query(
    rows: Rows, scored: Expr, doubled_targets: Mapping[int, int], fixed: Mapping[int, float], *, banded: bool = False
) -> Select:
    """Each group's `cutoff`, and per `cell` and `band` the `weight` that is `selected` or not, with its `points`.

    A running total down a group's training scores finds the cutoff nearest its target: a score is selected
    when twice the weight above it, plus its own, is below the doubled target. `fixed` groups keep theirs.
    """
    cell, score, weight, group, own = map(s.column, ("cell", "score", "weight", "group", "own"))
    groups = s.cast(s.call("floor", s.div(s.mod(cell, LABELS * rows.groups), LABELS)), "INT")
    trained = s.case([(s.lt(cell, LABELS * rows.groups), weight)], 0)
    counted = s.extend(histogram_query(rows, scored), {"group": groups, "trained": trained})
    total, order = s.call("sum", s.column("trained")), [s.descending(score)]
    running = s.extend(
        counted,
        {"running": s.over(total, [group], order), "own": s.over(total, [group], order, peers_only=True)},
    )
    target = s.case(doubled_targets.items(), on=group)
    reached = s.all_of(s.gt(own, 0), s.lt(s.sub(s.mul(2, s.column("running")), own), target))
    lowest_selected = s.over(s.call("min", s.case([(reached, score)])), [group])
    above_all = s.add(s.over(s.call("max", s.case([(s.gt(own, 0), score)])), [group]), 1)
    found = s.coalesce(lowest_selected, above_all)
    cut = s.extend(running, {"cutoff": s.case([(g, int(value)) for g, value in fixed.items()], found, on=group)})
    cutoff = s.column("cutoff")
    band = s.cast(s.call("floor", s.div(s.sub(score, cutoff), POINTS_PER_BAND)), "INT") if banded else s.node(0)
    decided = s.extend(cut, {"selected": s.case([(s.ge(score, cutoff), 1)], 0), "band": band})
    keys = [cell, cutoff, s.column("selected"), s.column("band")]
    points = s.call("sum", s.mul(rows.values.dialect.wide_integer(score), weight))
    return s.select({"weight": whole_sum(weight), "points": points}, decided, carry=keys, group=keys)


def tally_query(rows: Rows, scored: Expr, cuts: Sequence[Cut], tie_break: Column | None) -> Select:
    """Per `cell`, the `weight` that is `selected` (1) or not (0); NULL where there is no score."""
    tie_hash = rows.values.tie_hash(tie_break) if tie_break else None
    cutoff = p.per_group([rows.values.literal(cut.cutoff) for cut in cuts])
    selected = s.cast(p.is_selected(cutoff, cuts, tie_hash), "INT")
    decided = s.select(
        {"cell": s.column(CELL), "selected": selected},
        rows.values.dialect.fence(s.extend(scored, {})),
        carry=[s.column(WEIGHT)],
    )
    keys = [s.column("cell"), s.column("selected")]
    return s.select({"weight": rows.total()}, decided, carry=keys, group=keys)


def near_cutoff_query(rows: Rows, scored: Expr, cutoff: int, reach: int) -> Select:
    """The rows within reach of a cutoff, each `WEIGHED` by how near it is."""
    nearness = s.sub(reach, s.call("abs", s.sub(s.column(SCORE), cutoff)))
    weighed = {WEIGHED: s.mul(s.cast(nearness, "BIGINT"), s.column(WEIGHT))}
    return s.extend(rows.values.dialect.fence(s.extend(scored, {})), weighed, where=s.gt(nearness, 0))
