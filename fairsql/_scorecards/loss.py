"""The logistic loss and its derivatives at a point, in one pass over the labelled rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fairsql._counting.results import floats, ints, split_by_set
from fairsql._counting.rows import FOLD, GROUP, LABEL, WEIGHT, Rows
from fairsql._features.binned import BinnedRows
from fairsql._model.arrays import UNKNOWN, Floats, Ints
from fairsql._model.rule import POINTS_PER_NAT
from fairsql._scores.encoding import SETS_PER_STATEMENT, BinEncoding, can_pair, points_from_codes
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr, Select

_MOST_HESSIAN_ENTRIES = 2e7  # it is a square matrix for each group
# Terms are summed as whole numbers of 1 / SCALE, so no sum depends on the order of the rows.
SCALE = 2**26


@dataclass(frozen=True)
class LossDerivatives:
    """The unpenalised loss and its derivatives at one point."""

    loss: float
    gradient: Floats
    curvature: Floats | None  # the Hessian, or its diagonal, or None when this pass did not measure it


@dataclass(frozen=True)
class _Summed:
    """One grouping set's rows."""

    group: Ints
    codes: dict[int, Ints]  # by block
    sums: dict[str, Floats]


class LogisticLoss:
    """Runs the query of a pass, and turns its sums by block code into sums by parameter."""

    def __init__(self, binned: BinnedRows) -> None:
        self._rows, self._encoding = binned.rows, binned.encoding
        self.width = sum(bins.size for bins in binned.features) + 1
        # For each block, the parameters that each code stands for. The first block carries the intercept.
        # One past the last stands for none.
        self._parameters = [places % (self.width + 1) for places in binned.encoding.bin_indexes(binned.features)]
        self._parameters[0] = np.pad(self._parameters[0], ((0, 0), (0, 1)), constant_values=self.width - 1)
        self.paired = can_pair(binned.features) and binned.rows.groups * self.width**2 <= _MOST_HESSIAN_ENTRIES

    def at(self, trials: Floats, wanted: Sequence[int], with_curvature: bool) -> list[LossDerivatives]:
        whole = np.pad(np.rint(trials * POINTS_PER_NAT).astype(np.int64), ((0, 0), (0, 1)))
        full, unit = with_curvature and self.paired, SCALE * self._rows.unit
        loss, gradient = np.zeros(len(whole)), np.zeros(whole.shape)
        curvature = np.zeros((*whole.shape, self.width + 1) if full else whole.shape)
        groups, unseen = np.arange(len(whole))[:, None], set(range(len(self._parameters)))
        for part in self._fetch(whole, wanted, with_curvature, full):
            for block in sorted(unseen.intersection(part.codes)):
                own, by_code = self._parameters[block], self._by_code(part, block)
                if block == 0:
                    loss = by_code["loss"].sum(axis=1)
                _add(gradient, [groups[..., None], own], -by_code["residual"][..., None])
                if full:
                    _add_outer(curvature, groups, own, own, by_code["curvature"] / 2)
                elif with_curvature:
                    _add(curvature, [groups[..., None], own], by_code["curvature"][..., None])
            unseen -= part.codes.keys()
            if len(part.codes) == 2:
                first, second = (self._parameters[block][code] for block, code in part.codes.items())
                _add_outer(curvature, part.group, first, second, part.sums["curvature"])
        curvature = (curvature + curvature.swapaxes(1, 2))[:, :-1, :-1] if full else curvature[:, :-1]
        return [
            LossDerivatives(loss[g] / unit, gradient[g, :-1] / unit, curvature[g] / unit if with_curvature else None)
            for g in wanted
        ]

    def _fetch(self, whole: Ints, wanted: Sequence[int], with_curvature: bool, full: bool) -> Iterator[_Summed]:
        rows, blocks = self._rows, self._encoding.blocks
        points = [whole[:, parameters].sum(axis=2) for parameters in self._parameters]
        sets = list(combinations(range(len(blocks)), 2 if full and len(blocks) > 1 else 1))
        names = ["residual", "loss", *(["curvature"] if with_curvature else [])]
        for start in range(0, len(sets), SETS_PER_STATEMENT):
            batch = sets[start : start + SETS_PER_STATEMENT]
            found = rows.source.fetch(loss_query(rows, wanted, self._encoding, points, batch, names))
            rows.require_unchanged(found["key"].null_count == 0 and found["loss"].null_count == 0)
            for members, unsorted in zip(batch, split_by_set(found, len(batch)), strict=True):
                # Sorted, so that floating-point sums are taken in one order everywhere.
                part = unsorted.sort_by("key")
                group, *codes = np.unravel_index(ints(part["key"]), (len(whole), *(blocks[b].size for b in members)))
                yield _Summed(group, dict(zip(members, codes, strict=True)), {n: floats(part[n]) for n in names})

    def _by_code(self, part: _Summed, block: int) -> dict[str, Floats]:
        """Each sum by group and code."""
        totals: dict[str, Floats] = {
            name: np.zeros((self._rows.groups, len(self._parameters[block]))) for name in part.sums
        }
        for name, sums in part.sums.items():
            _add(totals[name], [part.group, part.codes[block]], sums)
        return totals


def _add_outer(hessian: Floats, group: Ints, rows: Ints, columns: Ints, sums: Floats) -> None:
    _add(hessian, [group[..., None, None], rows[:, :, None], columns[:, None, :]], sums[..., None, None])


def _add(totals: Floats, places: Sequence[Ints], sums: Floats) -> None:
    # Several times faster on one axis than on many.
    flat = np.ravel_multi_index(places, totals.shape)
    np.add.at(totals.reshape(-1), flat.ravel(), np.broadcast_to(sums, flat.shape).ravel())


_SURE = 30 * POINTS_PER_NAT  # beyond this every term rounds alike
_IN_RANGE = 600 * POINTS_PER_NAT  # of exp()


def loss_query(
    rows: Rows,
    groups: Sequence[int],
    encoding: BinEncoding,
    points: Sequence[Ints],
    sets: Sequence[Sequence[int]],
    sums: Sequence[str],
) -> Select:
    """For these groups, labelled training rows' `sums` (of `residual`, `loss` and `curvature`) by set of blocks.

    `points` holds each block's points by group and code. `which` is the set, and `key` packs the group and
    the codes of its blocks.
    """
    dialect, group = rows.values.dialect, s.column(GROUP)
    read = {f"code_{b}": code for b, code in enumerate(encoding.codes(rows))}
    codes = [s.column(name) for name in read]
    wanted = [s.eq(s.column(FOLD), 0)] if rows.fold else []
    if rows.fold or rows.totals[:, UNKNOWN].any():
        wanted.append(s.lt(s.column(LABEL), UNKNOWN))
    if len(groups) < rows.groups:
        wanted.append(s.is_in(group, groups))
    training = s.all_of(*wanted) if wanted else None
    coded = s.select(read, rows.query(), carry=[group, s.column(LABEL), s.column(WEIGHT)], where=training)

    def packed(members: Sequence[int]) -> Expr:
        key = group if rows.groups > 1 else None
        for b in members:
            key = codes[b] if key is None else s.add(s.mul(key, encoding.blocks[b].size), codes[b])
        return s.node(key)

    total = points_from_codes(rows.values, codes, [own.tolist() for own in points])
    sign = s.sub(s.mul(s.column(LABEL), 2), 1)
    scored = s.extend(dialect.fence(coded), {"right": s.mul(total, sign)})
    below = capped = right = s.column("right")  # the points in favor of the row's own label
    if sum(int(abs(own).max()) for own in points) > _IN_RANGE:
        below = s.call("least", right, _SURE)
        capped = s.call("greatest", below, -_SURE)
    odds = s.call("exp", s.div(dialect.as_double(capped), POINTS_PER_NAT))
    fitted = s.extend(dialect.fence(scored), {"wrong": s.div(dialect.as_double(s.node(1)), s.add(odds, 1))})

    wrong = s.column("wrong")
    terms = {
        "residual": s.mul(wrong, sign),
        "curvature": s.mul(wrong, s.sub(1, wrong)),
        # -ln(1 - wrong), in a form that stays accurate, and keeps growing, when the model is sure and wrong.
        "loss": s.sub(s.sub(0, s.call("ln", wrong)), s.div(dialect.as_double(below), POINTS_PER_NAT)),
    }
    whole = {
        name: s.cast(s.call("floor", s.add(s.mul(terms[name], SCALE), dialect.double(0.5))), "BIGINT") for name in sums
    }
    if rows.weight is not None:
        whole = {name: s.mul(dialect.wide_integer(term), s.column(WEIGHT)) for name, term in whole.items()}
    keys = {f"key_{i}": packed(members) for i, members in enumerate(sets)}
    names = [s.column(name) for name in keys]
    outputs = {
        "which": s.which_set(names),
        "key": s.coalesce(*names),
        **{name: dialect.as_double(s.call("sum", s.column(name))) for name in sums},
    }
    keyed = s.select(keys | whole, dialect.fence(fitted))
    return s.select(outputs, keyed, group=s.grouping_sets([name] for name in names))
