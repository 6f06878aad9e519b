"""Name the features in which a row's points are furthest below its group's mean.

Every bin's shortfall is ranked here in Python, once and exactly, so the query only has to find a row's highest ranks.
A rank modulo the number of features is its feature's index. A bin that is not below the mean has the rank 0.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from fairsql._model.arrays import WEIGHT_UNIT
from fairsql._model.bins import Bins
from fairsql._model.fitted import Fitted
from fairsql._scores import points_query as p
from fairsql._sql import syntax as s
from fairsql._sql.stages import Stage
from fairsql._sql.syntax import Expr
from fairsql._sql.values import Values

Ranks = list[tuple[int, ...]]  # by feature and bin, with a last entry for a value that is in no bin


def ranked_reasons(
    values: Values, fitted: Fitted, wording: Sequence[str], count: int, is_scored: Expr
) -> tuple[list[Stage], list[Expr]]:
    """Return the stages that rank a row's features, and its first `count` reasons. Equal wordings count once."""
    dialect = values.dialect
    features = fitted.rule.features
    by_card = [bin_ranks(fitted, card) for card in range(len(fitted.rule.cards))]
    rank_bits = max(max(by_bin) for ranks in by_card for by_bin in ranks).bit_length()
    by_wording: dict[str, list[Expr]] = {}
    for feature, bins in enumerate(features):
        rank = _rank(values, bins, [ranks[feature] for ranks in by_card], rank_bits)
        by_wording.setdefault(wording[feature], []).append(rank)
    stages = [{f"_fs_rank_{i + 1}": dialect.highest(ranks) for i, ranks in enumerate(by_wording.values())}]

    # Each further stage finds the highest rank below that of the stage before.
    candidates = [s.column(name) for name in stages[0]]
    tops = [s.column(f"_fs_top_{i + 1}") for i in range(count)]
    stages.append({tops[0].name: dialect.highest(candidates)})
    for previous, top in pairwise(tops):
        stages.append({top.name: dialect.highest_below(candidates, previous, rank_bits)})

    texts = [dialect.text(text) for text in wording]
    reasons = [
        s.case([(s.all_of(s.gt(top, 0), is_scored), dialect.nth(s.mod(top, len(features)), texts))]) for top in tops
    ]
    return stages, reasons


def _rank(values: Values, bins: Bins, by_group: list[tuple[int, ...]], bits: int) -> Expr:
    """The rank of the row's bin in one feature."""
    if values.dictionary_coded and len(by_group) > 1 and len(by_group) * bits <= p.WORD_BITS:
        *seen, unseen = p.pack_groups(by_group, bits)
        return p.field_of_group(s.coalesce(values.lookup(bins, seen), unseen), bits)
    in_a_bin = p.feature_points(values, bins, [ranks[:-1] for ranks in by_group])
    return s.coalesce(in_a_bin, p.per_group([ranks[-1] for ranks in by_group]))


def bin_ranks(fitted: Fitted, card: int) -> Ranks:
    """Rank a card's bins by how far their points are below their feature's mean. The earlier feature wins a tie."""
    points_by_feature = fitted.rule.cards[card].points
    shortfalls = []
    for feature, by_bin in enumerate(points_by_feature):
        by_group = fitted.bin_rows[feature]
        of_all_rows = fitted.rule.blind or not any(by_group[card])  # knock-outs may have left a group no rows
        rows = [sum(in_bin) for in_bin in zip(*by_group, strict=True)] if of_all_rows else by_group[card]
        mean = _mean(by_bin, rows)
        # Sorting by the whole number first settles most comparisons without the slow fractions.
        whole, fraction = divmod(mean, 1)
        for index, points in enumerate((*by_bin, 0)):
            if points < mean:
                shortfalls.append((whole - points, fraction, -feature, index))
    ranks = [[0] * (len(by_bin) + 1) for by_bin in points_by_feature]
    for position, (_, _, negated_feature, index) in enumerate(sorted(shortfalls), start=1):
        feature = -negated_feature
        ranks[feature][index] = position * len(points_by_feature) + feature
    return [tuple(by_bin) for by_bin in ranks]


def _mean(points: Sequence[int], rows: Sequence[float]) -> Fraction:
    weights = [round(in_bin * WEIGHT_UNIT) for in_bin in rows]
    return Fraction(sum(weight * value for weight, value in zip(weights, points, strict=True)), sum(weights))
