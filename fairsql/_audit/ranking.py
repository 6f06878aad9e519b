"""How well a score puts the favorable labels first: AUC, KS and bands."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from fairsql._audit import metrics
from fairsql._audit.favorable import FavorableValues
from fairsql._audit.scores import sum_by_index
from fairsql._audit.slices import Slices
from fairsql._counting.buckets import NumberCounts, count_buckets, refine
from fairsql._counting.crosstab import Crosstab, distinct_counts_query
from fairsql._counting.results import floats, ints
from fairsql._counting.rows import Rows
from fairsql._model.arrays import NO, YES, Floats, Ints
from fairsql._model.columns import Column, Value
from fairsql._model.roles import Groups
from fairsql._scores.histogram import Margins
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values

STEPS, BANDS = 100, 10
SUMS = ("rows", "favorable", "unfavorable", "selected", "decided")
PART = "part"
SORTED_AT_ONCE = 800_000
_MOST_STRETCHES = 100
_GLANCE_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Steps:
    """Runs of rising score that each hold about as many rows. Equal scores stay together."""

    place: Ints  # the hundredths of the rows that lie below
    low: Floats
    high: Floats
    sums: Floats  # by step and SUMS, in rows

    def __getitem__(self, name: str) -> Floats:
        return self.sums[:, SUMS.index(name)]

    def merged(self, width: int) -> "Steps":
        places, starts = np.unique(self.place // width * width, return_index=True)
        low, high = np.minimum.reduceat(self.low, starts), np.maximum.reduceat(self.high, starts)
        return Steps(places, low, high, np.add.reduceat(self.sums, starts))

    @property
    def bands(self) -> "Steps":
        return self.merged(STEPS // BANDS)

    @property
    def roc(self) -> tuple[Floats, Floats]:
        """The false- and true-positive rates as the cutoff falls. It needs both labels."""
        false, true = (np.append(0, self[name][::-1].cumsum()) for name in ("unfavorable", "favorable"))
        return false / false[-1], true / true[-1]


@dataclass(frozen=True, eq=False)
class Ranking:
    """AUC and KS are exact, and None without both labels. A tie counts as half."""

    auc: float | None
    ks: float | None
    steps: Steps

    @staticmethod
    def of(margins: Margins, group: int | None = None) -> "Ranking | None":
        kept = (margins.weight > 0) & (True if group is None else margins.group == group)
        if not kept.any():
            return None
        scores, index = np.unique(margins.margin[kept], return_inverse=True)
        label, everyone = margins.label[kept], np.ones(len(index), dtype=bool)
        marks = np.stack([everyone, label == YES, label == NO, margins.decision[kept] == YES, everyone], axis=1)
        sums = sum_by_index(index, marks * margins.weight[kept, None], len(scores))
        rows, good, bad = sums.T[:3]
        place = np.floor(STEPS * (rows.cumsum() - rows) / rows.sum() + 1e-9).astype(np.int64)
        steps = Steps(np.minimum(place, STEPS - 1), scores, scores, sums).merged(1)
        if not (good.any() and bad.any()):
            return Ranking(None, None, steps)
        auc = good @ (bad.cumsum() - bad / 2) / (good.sum() * bad.sum())
        return Ranking(float(auc), float(np.abs(good.cumsum() / good.sum() - bad.cumsum() / bad.sum()).max()), steps)


def drift_baseline(margins: Margins) -> tuple[tuple[float, ...], tuple[float, ...], float | None, float | None]:
    """What a check compares with: the margins that start each band but the first, the bands' rows, accuracy, AUC."""
    ranking = Ranking.of(margins)
    if ranking is None:
        return (), (0.0,), None, None
    counts = np.zeros((int(margins.group.max()) + 1, 3, 3))
    np.add.at(counts, (margins.group, margins.decision, margins.label), margins.weight)
    bands = ranking.steps.bands
    # An infinite or huge score cannot be a cut, so it joins the band before it.
    starts = [0, *(np.flatnonzero(np.abs(bands.low[1:]) < 1e38) + 1).tolist()]
    cuts, rows = bands.low[starts[1:]], np.add.reduceat(bands["rows"], starts)
    auc = None if metrics.one_sided(counts) else ranking.auc
    return tuple(cuts.tolist()), tuple(rows.tolist()), metrics.ratio(*metrics.agreement(counts)), auc


_Test = Callable[[Expr, Expr], Expr]


@dataclass(frozen=True)
class Stretch:
    """The scores between two others, which are None at the ends. Those two stand for all that lie beyond them."""

    after: float | None = None
    before: float | None = None

    def clamped(self, dialect: Dialect, score: Expr) -> Expr:
        beyond = [(within(score, dialect.double(end)), dialect.double(end)) for end, within in self._ends(s.le, s.ge)]
        return s.case([(dialect.is_missing(score), None), *beyond], score) if beyond else score

    def holds(self, dialect: Dialect, score: Expr) -> Expr | None:
        inside = [within(score, dialect.double(end)) for end, within in self._ends(s.gt, s.lt)]
        return s.all_of(*inside) if inside else None

    def _ends(self, *tests: _Test) -> list[tuple[float, _Test]]:
        return [(end, test) for end, test in zip((self.after, self.before), tests, strict=True) if end is not None]


def ranked_steps(
    values: Values,
    relation: Expr,
    keys: Mapping[str, Expr],
    sets: Sequence[Sequence[str]],
    *,
    score: Expr,
    label: Expr,
    decision: Expr,
    weight: Column | None,
    stretch: Stretch,
) -> Select:
    """For each set of keys, where the others are NULL: each `place` with its SUMS, `low`, `high`, `pairs` and `ks`.

    `pairs` counts the favorable rows' wins over unfavorable ones. Slices get fewer steps, and their groups one.
    """
    dialect, named, value = values.dialect, [s.column(name) for name in keys], s.column("score")
    units = dialect.as_double(values.weight(weight) if weight else s.node(1))
    score = stretch.clamped(dialect, score)
    read = s.select({**keys, "score": score, "label": label, "decision": decision, "units": units}, relation)
    marks = [s.negate(dialect.is_missing(value)), s.eq(s.column("label"), YES), s.eq(s.column("label"), NO)]
    marks += [s.eq(s.column("decision"), YES), s.ge(s.column("decision"), NO)]
    sums = {name: s.call("sum", s.case([(m, s.column("units"))], 0)) for name, m in zip(SUMS, marks, strict=True)}
    grouping = s.grouping_sets([*map(s.column, own), value] for own in sets)
    histogram = s.select(sums, dialect.fence(read), carry=[*named, value], group=grouping)

    windows = {}
    for name in SUMS[:3]:
        windows[f"{name}_so_far"] = s.over(s.call("sum", s.column(name)), named, [value])
        windows[f"{name}_in_all"] = s.over(s.call("sum", s.column(name)), named)
    running = s.extend(histogram, windows, where=s.gt(s.column("rows"), 0))

    def share(name: str) -> Expr:
        return s.div(s.column(f"{name}_so_far"), s.call("nullif", s.column(f"{name}_in_all"), 0))

    width: Expr = s.node(1)
    if PART in keys:
        whole = s.all_of(s.ge(s.column(PART), 0), *(s.is_null(key) for key in named if key.name != PART))
        width = s.case([(s.is_null(s.column(PART)), 1), (whole, STEPS // BANDS)], STEPS)
    below = s.mul(s.sub(s.column("rows_so_far"), s.column("rows")), STEPS)
    place = s.cast(s.mul(s.call("floor", s.div(below, s.mul(s.column("rows_in_all"), width))), width), "INT")
    beaten = s.sub(s.column("unfavorable_so_far"), s.div(s.column("unfavorable"), 2))
    figures = {name: s.call("sum", s.column(name)) for name in SUMS} | {
        "low": s.call("min", value),
        "high": s.call("max", value),
        "pairs": s.call("sum", s.mul(s.column("favorable"), beaten)),
        "ks": s.call("max", s.call("abs", s.sub(share("favorable"), share("unfavorable")))),
    }
    grouped = [*named, s.column("place")]
    result = s.extend(running, {"place": place}, where=stretch.holds(dialect, value))
    return s.select(figures, result, carry=grouped, group=grouped)


# By slice, or None for all; and by sensitive columns' names and values, of which there may be none.
Rankings = dict[tuple[int | None, tuple[tuple[str, Value], ...]], Ranking]


def margin_beside(decision: Column) -> Column:
    """Of a model's scored source."""
    return Column(decision.name.removesuffix("decision") + "margin", "number")


def rankings(
    counted: Crosstab,
    groups: Groups | None,
    slices: Slices | None,
    score: Column,
    label: FavorableValues,
    decision: FavorableValues,
    *,
    points: bool = False,
) -> Rankings:
    """Of the source that was counted. Whole `points` have few distinct values, so they always take one pass."""
    source, values = counted.source, counted.source.values
    columns = {f"key_{i}": groups.bins(i) for i in range(len(groups.columns))} if groups else {}
    keys = {name: values.lookup(bins) for name, bins in columns.items()}
    sets = list(dict.fromkeys([(), tuple(keys), *((name,) for name in keys)]))
    if slices:
        keys[PART] = values.group(slices.parts)
        sets += [(*own, PART) for own in sets]
    query = partial(
        ranked_steps,
        values,
        source.relation,
        keys,
        sets,
        score=values.value(score),
        label=label.lookup(values),
        decision=decision.lookup(values),
        weight=counted.weight,
    )
    stretches = [Stretch()] if points else _stretches(counted, score, len(sets))
    found = pa.concat_tables(source.fetch(query(stretch=own)) for own in stretches).sort_by("place")
    place, low, high = ints(found["place"]), floats(found["low"]), floats(found["high"])
    pairs, ks = floats(found["pairs"]) / counted.unit**2, floats(found["ks"])
    sums = np.stack([floats(found[name]) for name in SUMS], axis=1) / counted.unit

    lines = defaultdict(list)
    for line, row in enumerate(found.select([*keys, "place"]).to_pylist()):
        member = tuple((b.column.name, b.values[row[key]]) for key, b in columns.items() if row[key] is not None)
        lines[row.get(PART), member].append(line)

    def ranking(own: list[int]) -> Ranking:
        steps = Steps(place[own], low[own], high[own], sums[own]).merged(1)
        auc = metrics.ratio(pairs[own].sum(), steps["favorable"].sum() * steps["unfavorable"].sum())
        return Ranking(auc, None if auc is None else float(ks[own].max()), steps)

    return {key: ranking(own) for key, own in lines.items()}


def _stretches(counted: Crosstab, score: Column, sets: int) -> list[Stretch]:
    """Ranges of score that are each few enough to sort in little memory."""
    source, wanted = counted.source, min(math.ceil(counted.all_rows * sets / SORTED_AT_ONCE), _MOST_STRETCHES)
    if wanted < 2:
        return [Stretch()]
    (glance,) = source.fetch(distinct_counts_query(source.values, source.relation, [score], _GLANCE_ROWS)).to_pylist()
    if 2 * glance["distinct_0"] < glance["present_0"]:
        return [Stretch()]

    def shares(buckets: NumberCounts) -> Floats:
        weights = buckets.counts.sum(axis=(1, 2, 3))
        return np.asarray(wanted * weights / max(weights.sum(), 1))

    rows = Rows.of(counted, None, None)
    (buckets,) = refine(rows, count_buckets(rows, [score], bits=6), lambda own: 32 * shares(own) * (shares(own) > 0.25))
    firsts = (np.flatnonzero(np.diff(np.floor(shares(buckets).cumsum() - shares(buckets)))) + 1).tolist()
    afters, befores = [None, *(float(buckets.high[i - 1]) for i in firsts)], [*buckets.low[firsts].tolist(), None]
    return [Stretch(*ends) for ends in zip(afters, befores, strict=True)]
