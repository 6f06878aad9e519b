"""Name the features in which a row's points are furthest below its group's mean.

Every bin's shortfall is ranked here in Python, once and exactly, so the query only has to find a row's highest ranks.
A rank modulo the number of features is its feature's index, and in SQL the same holds for the distinct wordings.
A bin that is not below the mean has the rank 0.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain, pairwise

from fairsql._model.arrays import WEIGHT_UNIT
from fairsql._model.bins import Bins
from fairsql._model.fitted import Fitted
from fairsql._scores import points_query as p
from fairsql._scoring.wording import Wording
from fairsql._sql import syntax as s
from fairsql._sql.stages import Stage
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions

Ranks = list[tuple[int, ...]]  # by feature and bin, with a last entry for a value that is in no bin


def ranked_reasons(
    values: ValueExpressions, fitted: Fitted, wording: Sequence[Wording], count: int, is_scored: Expr
) -> tuple[list[Stage], list[Expr]]:
    """Return the stages that rank a row's features, and its first `count` reasons. Equal wordings count once."""
    dialect = values.dialect
    features = fitted.rule.features
    texts_by_bin = [
        [*map(words.of, range(bins.size)), words.of(None)] for words, bins in zip(wording, features, strict=True)
    ]
    index_of = {text: index for index, text in enumerate(dict.fromkeys(chain(*texts_by_bin)))}
    indexes = [[index_of[text] for text in by_bin] for by_bin in texts_by_bin]
    by_card = [_by_wording(bin_ranks(fitted, card), indexes, len(index_of)) for card in range(len(fitted.rule.cards))]
    rank_bits = max(max(by_bin) for ranks in by_card for by_bin in ranks).bit_length()
    by_feature = [
        _rank(values, bins, [ranks[feature] for ranks in by_card], rank_bits) for feature, bins in enumerate(features)
    ]
    stages = _without_repeats(values, by_feature, [set(by_bin) for by_bin in indexes], len(index_of))

    # Each further stage finds the highest rank below that of the stage before.
    candidates = [s.column(name) for name in stages[-1]]
    tops = [s.column(f"_fs_top_{i + 1}") for i in range(count)]
    stages.append({tops[0].name: dialect.highest(candidates)})
    for previous, top in pairwise(tops):
        stages.append({top.name: dialect.highest_below(candidates, previous, rank_bits)})

    texts = [dialect.text(text) for text in index_of]
    reasons = [
        s.case([(s.all_of(s.gt(top, 0), is_scored), dialect.nth(s.mod(top, len(texts)), texts))]) for top in tops
    ]
    return stages, reasons


def _by_wording(ranks: Ranks, indexes: Sequence[Sequence[int]], wordings: int) -> Ranks:
    """Return ranks in the same order, each of which has the index of its wording as its remainder."""
    return [
        tuple(rank and rank // len(ranks) * wordings + index for rank, index in zip(by_bin, index_by_bin, strict=True))
        for by_bin, index_by_bin in zip(ranks, indexes, strict=True)
    ]


def _without_repeats(
    values: ValueExpressions, ranks: Sequence[Expr], indexes: Sequence[set[int]], wordings: int
) -> list[Stage]:
    """Return stages whose last holds a row's ranks, with only the highest of those that share a wording.

    `ranks` and `indexes` are by feature. The indexes are of the wordings that the feature's bins have.
    """
    uses = Counter(chain(*indexes))
    looked_up: Stage = {}
    candidates: dict[int, list[Expr]] = {}  # by a wording's index; a feature's unshared ones are under the lowest
    for feature, (rank, of_feature) in enumerate(zip(ranks, indexes, strict=True)):
        shared = sorted(index for index in of_feature if uses[index] > 1)
        if len(of_feature) == 1 or not shared:
            candidates.setdefault(min(of_feature), []).append(rank)
            continue
        helper = s.column(f"_fs_bin_rank_{feature + 1}")
        looked_up[helper.name] = rank
        for index in shared:
            candidates.setdefault(index, []).append(s.case([(s.eq(s.mod(helper, wordings), index), helper)], 0))
        if unshared := of_feature - set(shared):
            candidates[min(unshared)] = [s.case([(s.is_in(s.mod(helper, wordings), shared), 0)], helper)]
    highest = {f"_fs_rank_{i + 1}": values.dialect.highest(alike) for i, alike in enumerate(candidates.values())}
    return [looked_up, highest] if looked_up else [highest]


def _rank(values: ValueExpressions, bins: Bins, by_group: list[tuple[int, ...]], bits: int) -> Expr:
    """The rank of the row's bin in one feature."""
    if values.dictionary_coded and len(by_group) > 1 and len(by_group) * bits <= p.WORD_BITS:
        *seen, unseen = p.pack_groups(by_group, bits)
        return p.field_of_group(s.coalesce(values.lookup(bins, seen), unseen), bits)
    in_a_bin = p.feature_points(values, bins, [ranks[:-1] for ranks in by_group])
    return s.coalesce(in_a_bin, p.per_group([ranks[-1] for ranks in by_group]))


def bin_ranks(fitted: Fitted, card: int) -> Ranks:
    """Rank a card's bins by how far their points are below their feature's mean. The earlier feature wins a tie."""
    points_by_feature = fitted.rule.cards[card].points
    unseen_points = fitted.rule.unseen_points
    shortfalls = []
    for feature, by_bin in enumerate(points_by_feature):
        by_group = fitted.bin_rows[feature]
        of_all_rows = fitted.rule.blind or not any(by_group[card])  # knock-outs may have left a group no rows
        rows = [sum(in_bin) for in_bin in zip(*by_group, strict=True)] if of_all_rows else by_group[card]
        mean = _mean(by_bin, rows)
        # Sorting by the whole number first settles most comparisons without the slow fractions.
        whole, fraction = divmod(mean, 1)
        for index, points in enumerate((*by_bin, unseen_points[feature])):
            # On a given card a value in no bin has the mean of all rows, which may be under that of its group.
            if points < mean and (index < len(by_bin) or not fitted.rule.own_unit):
                shortfalls.append((whole - points, fraction, -feature, index))
    ranks = [[0] * (len(by_bin) + 1) for by_bin in points_by_feature]
    for position, (_, _, negated_feature, index) in enumerate(sorted(shortfalls), start=1):
        feature = -negated_feature
        ranks[feature][index] = position * len(points_by_feature) + feature
    return [tuple(by_bin) for by_bin in ranks]


def _mean(points: Sequence[int], rows: Sequence[float]) -> Fraction:
    weights = [round(in_bin * WEIGHT_UNIT) for in_bin in rows]
    return Fraction(sum(weight * value for weight, value in zip(weights, points, strict=True)), sum(weights))
