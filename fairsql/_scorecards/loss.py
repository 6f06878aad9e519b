"""The logistic loss and its derivatives, summed in one pass over the labelled rows.

A group's parameters are one coefficient for each bin, in nats, and last the intercept. The database sums each row's
terms by the code of every block of features (see `BinEncoding`), and those sums are added up by parameter here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from fairsql._counting.results import floats, ints, split_by_set
from fairsql._counting.rows import FOLD, GROUP, LABEL, WEIGHT, Rows
from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import UNKNOWN, YES, Floats, Ints
from fairsql._model.rule import POINTS_PER_NAT
from fairsql._scores.distribution import TRAINING
from fairsql._scores.encoding import SETS_PER_STATEMENT, BinEncoding, can_pair, points_from_codes
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select

SCALE = 2**26  # terms are summed as whole numbers of 1 / SCALE, so that no sum depends on the order of the rows
_MOST_HESSIAN_ENTRIES = 2e7  # over all groups
_CERTAIN = 30 * POINTS_PER_NAT  # beyond this score every probability rounds alike
_EXP_LIMIT = 600 * POINTS_PER_NAT  # beyond this score exp() could overflow


@dataclass(frozen=True)
class LossDerivatives:
    """One group's unpenalised loss and its derivatives, at one value of the parameters."""

    loss: float
    gradient: Floats
    curvature: Floats | None  # the Hessian, or its diagonal, or None when this pass did not measure it


@dataclass(frozen=True)
class _GroupingSet:
    """The result rows for one block, or for one pair of blocks, as parallel arrays."""

    group: Ints
    codes: dict[int, Ints]  # by block
    sums: dict[str, Floats]  # by the name of the term


class LogisticLoss:
    """Measures the loss of every group's parameters at once."""

    def __init__(self, binned: BinnedRows) -> None:
        self._rows = binned.rows
        self._encoding = binned.encoding
        self.width = sum(bins.size for bins in binned.features) + 1  # the number of parameters
        # For each block, the parameters that each code stands for. `NO_BIN` becomes a spare one after the last, which
        # stays 0. Every code of the first block also stands for the intercept.
        self._parameters = [indexes % (self.width + 1) for indexes in binned.encoding.bin_indexes(binned.features)]
        self._parameters[0] = np.pad(self._parameters[0], ((0, 0), (0, 1)), constant_values=self.width - 1)
        # Whether the whole Hessian is measured, from pairs of blocks. If not, only its diagonal is.
        self.has_full_hessian = (
            can_pair(binned.features) and binned.rows.groups * self.width**2 <= _MOST_HESSIAN_ENTRIES
        )

    def at(self, parameters: Floats, groups: Sequence[int], with_curvature: bool) -> list[LossDerivatives]:
        """Return the loss and its derivatives for each of `groups`. `parameters` has a row for every group."""
        points = np.pad(np.rint(parameters * POINTS_PER_NAT).astype(np.int64), ((0, 0), (0, 1)))
        with_hessian = with_curvature and self.has_full_hessian
        loss = np.zeros(len(points))
        gradient = np.zeros(points.shape)
        curvature = np.zeros((*points.shape, self.width + 1) if with_hessian else points.shape)
        every_group = np.arange(len(points))[:, None]
        blocks_left = set(range(len(self._parameters)))
        for grouping_set in self._fetch(points, groups, with_curvature, with_hessian):
            # A block is in many pairs, and the first of them gives the sums of the block by itself.
            for block in sorted(blocks_left.intersection(grouping_set.codes)):
                by_code = self._sums_by_group_and_code(grouping_set, block)
                indexes = self._parameters[block]
                if block == 0:
                    loss = by_code["loss"].sum(axis=1)
                _add_at(gradient, [every_group[..., None], indexes], -by_code["residual"][..., None])
                if with_hessian:
                    # Halved, since the Hessian is added to its transpose below.
                    _add_to_hessian(curvature, every_group, indexes, indexes, by_code["curvature"] / 2)
                elif with_curvature:
                    _add_at(curvature, [every_group[..., None], indexes], by_code["curvature"][..., None])
            blocks_left -= grouping_set.codes.keys()
            if len(grouping_set.codes) == 2:
                first, second = (self._parameters[block][codes] for block, codes in grouping_set.codes.items())
                _add_to_hessian(curvature, grouping_set.group, first, second, grouping_set.sums["curvature"])

        # The spare parameter is dropped.
        gradient = gradient[:, :-1]
        curvature = (curvature + curvature.swapaxes(1, 2))[:, :-1, :-1] if with_hessian else curvature[:, :-1]
        unit = SCALE * self._rows.unit
        return [
            LossDerivatives(
                loss[group] / unit, gradient[group] / unit, curvature[group] / unit if with_curvature else None
            )
            for group in groups
        ]

    def _fetch(
        self, points: Ints, groups: Sequence[int], with_curvature: bool, with_hessian: bool
    ) -> Iterator[_GroupingSet]:
        rows = self._rows
        blocks = self._encoding.blocks
        points_by_block = [points[:, indexes].sum(axis=-1) for indexes in self._parameters]
        sets = list(combinations(range(len(blocks)), 2 if with_hessian and len(blocks) > 1 else 1))
        terms = ["residual", "loss", "curvature"] if with_curvature else ["residual", "loss"]
        for start in range(0, len(sets), SETS_PER_STATEMENT):
            batch = sets[start : start + SETS_PER_STATEMENT]
            result = rows.source.fetch(loss_query(rows, groups, self._encoding, points_by_block, batch, terms))
            rows.require_unchanged(result["key"].null_count == 0 and result["loss"].null_count == 0)
            for members, unsorted in zip(batch, split_by_set(result, len(batch)), strict=True):
                by_key = unsorted.sort_by("key")  # so that floating-point sums are taken in one order everywhere
                shape = (len(points), *(blocks[block].size for block in members))
                group, *codes = np.unravel_index(ints(by_key["key"]), shape)
                sums = {term: floats(by_key[term]) for term in terms}
                yield _GroupingSet(group, dict(zip(members, codes, strict=True)), sums)

    def _sums_by_group_and_code(self, grouping_set: _GroupingSet, block: int) -> dict[str, Floats]:
        totals: dict[str, Floats] = {}
        for term, sums in grouping_set.sums.items():
            totals[term] = np.zeros((self._rows.groups, len(self._parameters[block])))
            _add_at(totals[term], [grouping_set.group, grouping_set.codes[block]], sums)
        return totals


def bin_cooccurrence(binned: BinnedRows) -> Floats | None:
    """Return a matrix of how many training rows, labelled or not, are in both of any two bins.

    Its last row and column are the intercept, which every row has. It is None if it would cost too much. The counts
    come from the logistic loss: where all parameters are 0, each row adds a quarter to the Hessian, whatever its label.
    """
    rows = binned.as_one_group.rows
    totals = np.zeros_like(rows.totals)
    totals[:, YES] = rows.totals.sum()
    loss = LogisticLoss(replace(binned.as_one_group, rows=replace(rows, label=s.node(YES), totals=totals)))
    if not loss.has_full_hessian:
        return None
    (at_zero,) = loss.at(np.zeros((1, loss.width)), [0], with_curvature=True)
    assert at_zero.curvature is not None
    return 4 * at_zero.curvature


def _add_to_hessian(hessian: Floats, group: Ints, rows: Ints, columns: Ints, sums: Floats) -> None:
    """Add each sum to its group's entries for every pair of one of its `rows` and one of its `columns`."""
    _add_at(hessian, [group[..., None, None], rows[:, :, None], columns[:, None, :]], sums[..., None, None])


def _add_at(totals: Floats, indexes: Sequence[Ints], sums: Floats) -> None:
    """Do `np.add.at` on one flat axis, which is several times faster than on many."""
    flat = np.ravel_multi_index(indexes, totals.shape)
    np.add.at(totals.reshape(-1), flat.ravel(), np.broadcast_to(sums, flat.shape).ravel())


def loss_query(
    rows: Rows,
    groups: Sequence[int],
    encoding: BinEncoding,
    points_by_block: Sequence[Ints],
    sets: Sequence[Sequence[int]],
    terms: Sequence[str],
) -> Select:
    """Select the sums of `terms` (`residual`, `loss`, `curvature`) over these groups' labelled training rows.

    `points_by_block` are by group and code. Each of `sets` lists the blocks of one grouping set. In the result, `which`
    is the set, and `key` holds the group and those blocks' codes as the digits of one number.
    """
    dialect = rows.values.dialect
    code_columns = {f"code_{block}": code for block, code in enumerate(encoding.codes(rows))}
    carried = [s.column(GROUP), s.column(LABEL), s.column(WEIGHT)]
    coded = s.select(code_columns, rows.query(), carry=carried, where=_labelled_training_rows(rows, groups))
    codes = [s.column(name) for name in code_columns]

    def key_of(blocks: Sequence[int]) -> Expr:
        key = s.column(GROUP) if rows.groups > 1 else None
        for block in blocks:
            key = codes[block] if key is None else s.add(s.mul(key, encoding.blocks[block].size), codes[block])
        return s.node(key)

    # `agreement` is the points in favor of the row's own label, and `miss` the probability given to the other label.
    total = points_from_codes(rows.values, codes, [points.tolist() for points in points_by_block])
    sign = s.sub(s.mul(s.column(LABEL), 2), 1)
    scored = s.extend(dialect.fence(coded), {"agreement": s.mul(total, sign)})
    capped_above = capped = s.column("agreement")
    if sum(int(abs(points).max()) for points in points_by_block) > _EXP_LIMIT:
        capped_above = s.call("least", capped_above, _CERTAIN)
        capped = s.call("greatest", capped_above, -_CERTAIN)
    odds = s.call("exp", s.div(dialect.as_double(capped), POINTS_PER_NAT))
    fitted = s.extend(dialect.fence(scored), {"miss": s.div(dialect.as_double(s.node(1)), s.add(odds, 1))})

    miss = s.column("miss")
    formulas = {
        "residual": s.mul(miss, sign),
        "curvature": s.mul(miss, s.sub(1, miss)),
        # -ln(1 - miss), in a form that stays accurate, and keeps growing, when the model is sure and wrong.
        "loss": s.sub(s.sub(0, s.call("ln", miss)), s.div(dialect.as_double(capped_above), POINTS_PER_NAT)),
    }

    def as_whole_number(term: Expr) -> Expr:
        rounded = s.cast(s.call("floor", s.add(s.mul(term, SCALE), dialect.double(0.5))), "BIGINT")
        return rounded if rows.weight is None else s.mul(dialect.wide_integer(rounded), s.column(WEIGHT))

    keys = {f"key_{number}": key_of(blocks) for number, blocks in enumerate(sets)}
    keyed = s.select(keys | {term: as_whole_number(formulas[term]) for term in terms}, dialect.fence(fitted))
    key_columns = [s.column(name) for name in keys]
    outputs = {
        "which": s.grouping_set_index(key_columns),
        "key": s.coalesce(*key_columns),
        **{term: dialect.as_double(s.call("sum", s.column(term))) for term in terms},
    }
    return s.select(outputs, keyed, group=s.grouping_sets([key] for key in key_columns))


def _labelled_training_rows(rows: Rows, groups: Sequence[int]) -> Expr | None:
    """Return the condition for these groups' labelled training rows, or None if all rows are such."""
    conditions = [s.eq(s.column(FOLD), TRAINING)] if rows.fold else []
    if rows.fold or rows.totals[:, UNKNOWN].any():
        conditions.append(s.lt(s.column(LABEL), UNKNOWN))
    if len(groups) < rows.groups:
        conditions.append(s.is_in(s.column(GROUP), groups))
    return s.all_of(*conditions) if conditions else None
