"""The rows that a model learns from, each with its fold, group, label and weight.

The rows stay in the database. Their totals are known from the first pass, and every later pass is checked against
those, so that a table which changes during a fit is noticed.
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
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source

FOLD = "_fs_fold"
GROUP = "_fs_group"
LABEL = "_fs_label"
WEIGHT = "_fs_weight"
CELL = "_fs_cell"  # fold, group and label in one small integer, which groups faster than three keys
LABELS = 3  # NO, YES and UNKNOWN


@dataclass(frozen=True)
class Rows:
    """The SQL that reads the training rows, with their totals. It holds none of the rows themselves."""

    source: Source
    values: ValueExpressions
    relation: Expr
    totals: Ints  # the training weight, by group and label
    count: int  # the number of rows, unweighted
    left_out: int  # the number of the source's rows that have no weight, or are in none of the groups
    unit: int  # weights are whole numbers, and this many stand for one row
    # The expressions that give a row's group, label, weight and fold.
    group: Expr
    label: Expr
    weight: Expr | None
    fold: Expr | None = None
    folds: int = 1
    # Knocked-out rows train nothing, so all of the above leave them out. They count in every rate, as refused.
    knocked_out: Ints | int = 0  # their weight by group and label
    knocked_out_count: int = 0  # their number, unweighted

    @staticmethod
    def of(counted: Crosstab, groups: Groups | None, target: Target | None, knockouts: Sequence[Column] = ()) -> "Rows":
        """The rows of a crosstab that are in one of the groups, labelled or not. Without groups, all are one group."""
        source = counted.source
        values = source.values
        group = values.group(groups) if groups else s.node(0)
        weight = values.weight(counted.weight) if counted.weight else None
        if groups:
            counted = counted.where((counted.group_indexes(groups) >= 0).tolist())
        in_groups = int(counted.rows.sum())
        knocked_out: Ints | int = 0
        if knockouts:
            is_knocked_out = counted.knocked_out(knockouts)
            knocked_out = _totals(counted.where(is_knocked_out), groups, target)
            counted = counted.where([not refused for refused in is_knocked_out])
        count = int(counted.rows.sum())

        relation = source.relation
        if count < counted.all_rows:
            conditions = [s.ge(group, 0), *([s.gt(weight, 0)] if weight else [])]
            if knockouts:
                conditions.append(s.negate(values.is_knocked_out(knockouts)))
            relation = s.extend(relation, {}, where=s.all_of(*conditions))

        totals = _totals(counted, groups, target)
        label = values.lookup(target.bins) if target else s.node(None)
        if totals[:, UNKNOWN].any():
            label = s.coalesce(label, UNKNOWN) if target else s.node(UNKNOWN)
        return Rows(
            source=source,
            values=values,
            relation=relation,
            totals=totals,
            count=count,
            left_out=counted.all_rows - in_groups,
            unit=counted.unit,
            group=group,
            label=label,
            weight=weight,
            knocked_out=knocked_out,
            knocked_out_count=in_groups - count,
        )

    @property
    def knocked_out_totals(self) -> Ints:
        """The knocked-out weight by group and label, which is all zeros without knock-outs."""
        return np.zeros_like(self.totals) + self.knocked_out

    @property
    def all_totals(self) -> Ints:
        """The weight by group and label that a rate is taken over: `totals` and the knocked-out rows."""
        return self.totals + self.knocked_out

    @property
    def groups(self) -> int:
        """The number of groups."""
        return len(self.totals)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The shape of an array by fold, group and label. A row's `CELL` is its flat index in such an array."""
        return (self.folds, self.groups, LABELS)

    @property
    def base_rate(self) -> Fraction:
        """The share of the labelled rows that is favorable."""
        return Fraction(int(self.totals[:, YES].sum()), int(labelled(self.totals).sum()) or 1)

    def query(self, *, fenced: bool = False) -> Select:
        """The rows, with the columns `GROUP`, `LABEL`, `FOLD`, `WEIGHT` and `CELL` added.

        `fenced` stops the engine from working the group out again wherever a query uses it.
        """
        roles = {GROUP: self.group, LABEL: self.label, FOLD: self.fold or s.node(0), WEIGHT: self.weight or s.node(1)}
        marked = s.extend(self.relation, roles)
        if fenced:
            marked = self.values.dialect.fence(marked)
        fold_and_group = s.column(GROUP) if self.groups > 1 else s.node(0)
        if self.fold:
            fold_and_group = s.add(s.mul(s.column(FOLD), self.groups), fold_and_group)
        return s.extend(marked, {CELL: s.add(s.mul(fold_and_group, LABELS), s.column(LABEL))})

    def total(self) -> Expr:
        """The aggregate that adds up the weights of rows of `query()`."""
        return s.count_rows() if self.weight is None else whole_sum(s.column(WEIGHT))

    def require_unchanged(self, unchanged: object) -> None:
        """Raise the error for a table that changed between two passes, unless the condition holds."""
        if not unchanged:
            raise TableChangedError(self.source.name)

    def decode_cells(self, result: pa.Table) -> tuple[Ints, ...]:
        """The fold, the group and the label of each row of a result that has the column `cell`."""
        return np.unravel_index(self._cells(result), self.shape)

    def to_array(self, result: pa.Table, index: Ints, size: int) -> Ints:
        """A result's `weight` in an array by `index`, fold, group and label. `size` is the length of the first axis."""
        counts = np.zeros((size, *self.shape), dtype=np.int64)
        np.add.at(counts.reshape(-1), index * math.prod(self.shape) + self._cells(result), ints(result["weight"]))
        return counts

    def _cells(self, result: pa.Table) -> Ints:
        # A NULL cell is a group or a label that the first pass did not see.
        self.require_unchanged(result["cell"].null_count == 0)
        return ints(result["cell"])

    def in_folds_by_key(self, key: Column, folds: int, seed: int) -> "Rows":
        """The rows in folds by a hash of the key, so that rows which share a key share a fold."""
        return self._in_folds([self.values.raw(key)], folds, seed)

    @contextmanager
    def in_folds_by_content(self, columns: Sequence[Column], folds: int, seed: int) -> Iterator["Rows"]:
        """The rows in folds by a hash of these columns.

        Identical rows are numbered, so that they spread over the folds like any others. That takes a sort, so the
        result is kept in a temporary table where the engine allows.
        """
        content = s.column("_fs_content")
        copy_number = s.column("_fs_copy")
        row_hash = self.values.dialect.row_hash([self.values.value(column) for column in columns])
        hashed = s.extend(self.relation, {content.name: row_hash})
        numbered = s.extend(hashed, {copy_number.name: s.over(s.call("row_number"), [content], [content])})
        folded = replace(self, relation=numbered)._in_folds([content, copy_number], folds, seed)

        fold = s.column("_fs_kept_fold")
        stored = {column.name: self.values.raw(column) for column in columns}
        query = s.select({fold.name: folded.fold}, numbered, carry=[*stored.values()], alias=s.UNSHARED_ALIAS)
        with self.source.copying(query) as table:
            if table is None:
                yield folded
            else:
                yield replace(folded, relation=table, fold=fold, values=self.values.without_dictionary())

    def _in_folds(self, identity: list[Expr], folds: int, seed: int) -> "Rows":
        # Hashing once would leave the low bits, and so 2, 4 or 8 folds, the same for every seed.
        row_hash = self.values.dialect.row_hash
        remainder = s.cast(s.mod(row_hash([row_hash([*identity, s.node(seed)])]), folds), "INT")
        # Some engines' hashes, and so their remainders, can be negative.
        return replace(self, fold=s.mod(s.add(remainder, folds), folds), folds=folds)

    def holding_out(self, fold: int, fold_totals: Ints) -> "Rows":
        """The rows in two folds: 1 is the given one, which is held out, and 0 is the rest, which train the model."""
        is_held_out = s.case([(s.eq(self.fold, fold), 1)], 0)
        # Knocked-out rows are refused in any fold, so each fold's training rows just take their share of them.
        knocked_out = self.knocked_out - self.knocked_out // self.folds
        return replace(self, fold=is_held_out, folds=2, totals=self.totals - fold_totals, knocked_out=knocked_out)

    def as_one_group(self, *, keep_cards: bool = False) -> "Rows":
        """The rows counted as one group. With `keep_cards`, each still takes its points from its own group's card."""
        totals = self.totals.sum(axis=0, keepdims=True)
        knocked_out = self.knocked_out_totals.sum(axis=0, keepdims=True)
        return replace(self, group=self.group if keep_cards else s.node(0), totals=totals, knocked_out=knocked_out)


def _totals(counted: Crosstab, groups: Groups | None, target: Target | None) -> Ints:
    """Return a crosstab's weights by group and label."""
    entry_groups = counted.group_indexes(groups) if groups else np.zeros_like(counted.rows)
    entry_labels = counted.yes_no_codes(target.column, target.favorable) if target else counted.yes_no_codes(None, None)
    return counted.summed((entry_groups, len(groups) if groups else 1), (entry_labels, LABELS))


def whole_sum(value: Expr) -> Expr:
    """The sum of whole numbers as a BIGINT, where engines would each choose their own wider type."""
    return s.cast(s.call("sum", value), "BIGINT")
