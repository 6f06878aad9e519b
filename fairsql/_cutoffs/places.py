"""Cutoffs that share a number of places between the groups, in proportion to their rows, and never fill more."""

from fractions import Fraction

from fairsql._model.columns import Column
from fairsql._model.rule import Cut
from fairsql._scores.curves import CutoffCurve
from fairsql._scores.distribution import Scores
from fairsql._scores.histogram import SELECTION_RATE


def cutoffs_by_quota(scores: Scores, places: int, groups: list[int], tie_break: Column | None) -> dict[int, Cut]:
    """Return a cutoff for each of these groups, which together fill the places as nearly as ties allow."""
    sizes = {group: int(scores.totals[group].sum()) for group in groups}
    knocked_out = scores.rows.knocked_out_totals.sum(axis=1)
    quotas = _quotas_within(places, sizes, {group: sizes[group] - int(knocked_out[group]) for group in groups})
    rates = {group: Fraction(quotas[group], sizes[group]) for group in groups}
    if tie_break:
        return scores.cutoffs_at_rates(rates, SELECTION_RATE, tie_break)

    histograms = scores.histograms_exact_at(rates, SELECTION_RATE)
    curves = {group: CutoffCurve.of(histograms[group]) for group in groups}
    picks = {group: curves[group].at_most(quotas[group]) for group in groups}
    filled = {group: int(curves[group].selected[picks[group]]) for group in groups}

    # Ties leave places over. A group that is under its quota takes its next tied rows if they fit, starting with the
    # group whose rate would then be the lowest.
    spare = places - sum(filled.values())
    under_quota = [group for group in groups if filled[group] < quotas[group]]
    for group in sorted(under_quota, key=lambda group: curves[group].rates[picks[group] + 1]):
        tied_rows = int(curves[group].selected[picks[group] + 1]) - filled[group]
        if tied_rows <= spare:
            picks[group] += 1
            spare -= tied_rows
    return {group: Cut(float(curves[group].cutoffs[picks[group]])) for group in groups}


def single_cutoff(scores: Scores, places: int, tie_break: Column | None) -> Cut:
    """Return the one cutoff that fills the places from all rows together."""
    return cutoffs_by_quota(scores.together(), places, [0], tie_break)[0]


def _quotas_within(places: int, sizes: dict[int, int], limits: dict[int, int]) -> dict[int, int]:
    """Return each group's number of places. Those that a group has no rows to fill go to the other groups."""
    quotas = _quotas(min(places, sum(limits[group] for group in sizes)), sizes)
    full = {group: limits[group] for group in sizes if quotas[group] > limits[group]}
    if not full:
        return quotas
    others = {group: size for group, size in sizes.items() if group not in full}
    return full | _quotas_within(places - sum(full.values()), others, limits)


def _quotas(places: int, sizes: dict[int, int]) -> dict[int, int]:
    """Return each group's number of places, by the largest remainder method."""
    total = sum(sizes.values())
    quotas = {group: places * size // total for group, size in sizes.items()}
    by_remainder = sorted(sizes, key=lambda group: -(places * sizes[group] % total))
    for group in by_remainder[: places - sum(quotas.values())]:
        quotas[group] += 1
    return quotas
