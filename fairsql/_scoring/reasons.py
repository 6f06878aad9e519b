"""Name the features whose points are furthest below their group's mean.

Each bin is ranked here, once and exactly, so the query only finds a row's highest ranks. A rank holds its
feature's position in its low digits and is 0 for a bin that is not below the mean.
"""

from collections.abc import Sequence
from fractions import Fraction

from fairsql._model.arrays import WEIGHT_UNIT
from fairsql._model.bins import Bins
from fairsql._model.fitted import Fitted
from fairsql._scores import points_query as p
from fairsql._sql import syntax as s
from fairsql._sql.syntax import Expr
from fairsql._sql.values import Values


def ranked_reasons(
    values: Values, fitted: Fitted, wording: Sequence[str], count: int, decided: Expr
) -> tuple[list[dict[str, Expr]], list[Expr]]:
    """The stages that rank a row's features, and the first `count` names. Features worded alike are named once."""
    features, width = fitted.rule.features, len(fitted.rule.features)
    ranks = [bin_ranks(fitted, card) for card in range(len(fitted.rule.cards))]
    rank_bits = max(rank for own in ranks for by_bin in own for rank in by_bin).bit_length()
    alike: dict[str, list[Expr]] = {}
    for i, bins in enumerate(features):
        alike.setdefault(wording[i], []).append(_rank(values, bins, [own[i] for own in ranks], rank_bits))
    keys = {f"_fs_rank_{i + 1}": values.dialect.highest(own) for i, own in enumerate(alike.values())}

    texts = [values.dialect.text(text) for text in wording]
    candidates = [s.column(name) for name in keys]
    tops = [s.column(f"_fs_top_{place + 1}") for place in range(count)]
    highest = [values.dialect.highest(candidates)]
    highest += [values.dialect.highest_below(candidates, top, rank_bits) for top in tops[:-1]]
    stages = [keys, *({top.name: found} for top, found in zip(tops, highest, strict=True))]
    names = [s.case([(s.all_of(s.gt(top, 0), decided), values.dialect.nth(s.mod(top, width), texts))]) for top in tops]
    return stages, names


def _rank(values: Values, bins: Bins, by_group: list[tuple[int, ...]], bits: int) -> Expr:
    if values.dictionary_coded and len(by_group) > 1 and len(by_group) * bits <= p.WORD_BITS:
        *seen, unseen = p.side_by_side(by_group, bits)
        return p.own_part(s.coalesce(values.lookup(bins, seen), unseen), bits)
    found = p.feature_points(values, bins, [ranks[:-1] for ranks in by_group])
    return s.coalesce(found, p.per_group([ranks[-1] for ranks in by_group]))


def bin_ranks(fitted: Fitted, card: int) -> list[tuple[int, ...]]:
    """By feature and bin, with a last one for a value never seen. The earlier feature wins a tie."""
    by_feature = fitted.rule.cards[card].points
    shortfalls = []
    for feature, points in enumerate(by_feature):
        by_group = fitted.bin_rows[feature]
        rows = [sum(each) for each in zip(*by_group, strict=True)] if fitted.rule.blind else by_group[card]
        mean = _mean(points, rows)
        # The whole part first: it settles most comparisons without the slow fractions.
        whole, part = divmod(mean, 1)
        shortfalls += [(whole - own, part, -feature, b) for b, own in enumerate((*points, 0)) if own < mean]
    ranks = [[0] * (len(points) + 1) for points in by_feature]
    for rank, (_, _, feature, b) in enumerate(sorted(shortfalls), start=1):
        ranks[-feature][b] = rank * len(by_feature) - feature
    return [tuple(own) for own in ranks]


def _mean(points: Sequence[int], rows: Sequence[float]) -> Fraction:
    units = [round(n * WEIGHT_UNIT) for n in rows]
    return Fraction(sum(n * own for n, own in zip(units, points, strict=True)), sum(units))
