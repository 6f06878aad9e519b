"""The rows that a model learns from, each with its fold, group, label and weight.

They stay in the database. Their totals are known, and every pass is checked against those.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pyarrow as pa

from fairsql._counting.crosstab import Crosstab
from fairsql._counting.results import ints
from fairsql._model.arrays import UNKNOWN, YES, Ints, labelled
from fairsql._model.columns import Column
from fairsql._model.errors import TableChangedError
from fairsql._model.roles import Groups, Target
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select
from fairsql._sql.values import Values
from fairsql._tables.source import Source

FOLD = "_fs_fold"
GROUP = "_fs_group"
LABEL = "_fs_label"
WEIGHT = "_fs_weight"
CELL = "_fs_cell"  # fold, group and label in one small integer, which groups faster than three keys
LABELS = 3  # NO, YES and UNKNOWN


@dataclass(frozen=True)
class Rows:
    source: Source
    values: Values
    relation: Expr
    totals: Ints  # training weight by group and label
    count: int  # unweighted
    left_out: int  # the source's other rows
    unit: int
    group: Expr
    label: Expr
    weight: Expr | None
    fold: Expr | None = None
    folds: int = 1

    @staticmethod
    def of(counted: Crosstab, groups: Groups | None, target: Target | None) -> "Rows":
        """The counted rows that are in one of the groups, or without groups all of them. They need no label."""
        source, values, relation = counted.source, counted.source.values, counted.source.relation
        group = values.group(groups) if groups else s.node(0)
        weight = values.weight(counted.weight) if counted.weight else None
        if groups:
            counted = counted.where((counted.numbers_in(groups) >= 0).tolist())
        count = int(counted.rows.sum())
        if count < counted.all_rows:
            wanted = [s.ge(group, 0), *([s.gt(weight, 0)] if weight else [])]
            relation = s.extend(relation, {}, where=s.all_of(*wanted))

        numbers = counted.numbers_in(groups) if groups else np.zeros_like(counted.rows)
        labels = counted.answers(target.column, target.favorable) if target else counted.answers(None, None)
        totals = counted.summed((numbers, len(groups) if groups else 1), (labels, LABELS))
        label = values.lookup(target.bins) if target else s.node(None)
        if totals[:, UNKNOWN].any():
            label = s.coalesce(label, UNKNOWN) if target else s.node(UNKNOWN)
        left_out = counted.all_rows - count
        return Rows(source, values, relation, totals, count, left_out, counted.unit, group, label, weight)

    @property
    def groups(self) -> int:
        return len(self.totals)

    @property
    def shape(self) -> tuple[int, int, int]:
        return (self.folds, self.groups, LABELS)

    @property
    def base_rate(self) -> Fraction:
        """The favorable share of the labels."""
        return Fraction(int(self.totals[:, YES].sum()), int(labelled(self.totals).sum()) or 1)

    def query(self, *, fenced: bool = False) -> Select:
        """`fenced` is for queries that use the group many times."""
        marks = {GROUP: self.group, LABEL: self.label, FOLD: self.fold or s.node(0)}
        marked = s.extend(self.relation, {**marks, WEIGHT: self.weight or s.node(1)})
        place = s.column(GROUP) if self.groups > 1 else s.node(0)
        if self.fold:
            place = s.add(s.mul(s.column(FOLD), self.groups), place)
        return s.extend(
            self.values.dialect.fence(marked) if fenced else marked,
            {CELL: s.add(s.mul(place, LABELS), s.column(LABEL))},
        )

    def total(self) -> Expr:
        """The aggregate that weighs rows of `query()`."""
        return s.count_rows() if self.weight is None else whole_sum(s.column(WEIGHT))

    def require_unchanged(self, unchanged: object) -> None:
        if not unchanged:
            raise TableChangedError(self.source.name)

    def decode_cells(self, found: pa.Table) -> tuple[Ints, ...]:
        """Each result row's fold, group and label. A NULL `cell` is one that the first pass did not see."""
        self.require_unchanged(found["cell"].null_count == 0)
        return np.unravel_index(ints(found["cell"]), self.shape)

    def to_array(self, found: pa.Table, index: Ints, size: int) -> Ints:
        """A result's weights by `index`, fold, group and label."""
        counts = np.zeros((size, *self.shape), dtype=np.int64)
        self.require_unchanged(found["cell"].null_count == 0)
        np.add.at(counts.reshape(-1), index * math.prod(self.shape) + ints(found["cell"]), ints(found["weight"]))
        return counts

    def in_folds_by_key(self, key: Column, folds: int, seed: int) -> "Rows":
        return self._in_folds([self.values.raw(key)], folds, seed)

    @contextmanager
    def in_folds_by_content(self, columns: Sequence[Column], folds: int, seed: int) -> Iterator["Rows"]:
        """Identical rows are numbered, so that they spread over the folds like any others.

        That takes a sort, so the result is kept where the engine allows.
        """
        content, copy = s.column("_fs_content"), s.column("_fs_copy")
        read = [self.values.value(column) for column in columns]
        hashed = s.extend(self.relation, {content.name: self.values.dialect.row_hash(read)})
        numbered = s.extend(hashed, {copy.name: s.over(s.call("row_number"), [content], [content])})
        folded = replace(self, relation=numbered)._in_folds([content, copy], folds, seed)
        fold, stored = s.column("_fs_kept_fold"), {column.name: self.values.raw(column) for column in columns}
        query = s.select({fold.name: folded.fold}, numbered, carry=[*stored.values()], alias=s.UNSHARED_ALIAS)
        with self.source.copying(query) as table:
            kept = table and replace(folded, relation=table, fold=fold, values=self.values.without_dictionary())
            yield kept or folded

    def _in_folds(self, identity: list[Expr], folds: int, seed: int) -> "Rows":
        # Hashed twice: once leaves the low bits, and so 2, 4 or 8 folds, the same for every seed.
        row_hash = self.values.dialect.row_hash
        remainder = s.cast(s.mod(row_hash([row_hash([*identity, s.node(seed)])]), folds), "INT")
        return replace(self, fold=s.mod(s.add(remainder, folds), folds), folds=folds)

    def holding_out(self, fold: int, its_totals: Ints) -> "Rows":
        """Fold 0 becomes the training rows, and fold 1 the held-out ones."""
        return replace(self, fold=s.case([(s.eq(self.fold, fold), 1)], 0), folds=2, totals=self.totals - its_totals)

    def as_one_group(self, *, keep_cards: bool = False) -> "Rows":
        """Counted together. With `keep_cards`, each row still takes its points from its own group."""
        totals = self.totals.sum(axis=0, keepdims=True)
        return replace(self, group=self.group if keep_cards else s.node(0), totals=totals)

    def labelled_by_group(self, group: int) -> "Rows":
        """One group, whose label says whether a row belongs to the given one of two."""
        label = s.pick(self.group, [int(g == group) for g in (0, 1)])
        return replace(self, group=s.node(0), label=label, totals=as_labels(self.totals, group))


def as_labels(by_group_and_label: Ints, group: int) -> Ints:
    """Weights of two groups as those of one, in which belonging to the given group is the favorable label."""
    rows = by_group_and_label.sum(axis=-1)
    return np.stack([rows[..., 1 - group], rows[..., group], 0 * rows[..., group]], axis=-1)[..., None, :]


def whole_sum(value: Expr) -> Expr:
    return s.cast(s.call("sum", value), "BIGINT")
