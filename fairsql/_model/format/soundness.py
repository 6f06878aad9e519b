"""Check that a loaded model is consistent, in the ways that its schema cannot."""

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, pairwise

from fairsql._model.bins import Bins, Ranges
from fairsql._model.columns import LARGEST_CUT, Column, Value, key_of
from fairsql._model.fitted import Fitted
from fairsql._model.floats import Aliases
from fairsql._model.roles import MAX_FEATURES, MAX_GROUPS, Groups
from fairsql._model.rule import MOST_POINTS, TIE_HASH_DIGITS, Card, Cut, Rule
from fairsql._model.stored_options import is_readable

_MOST_ROWS = 2**63 - 1

# Pairs of whether a requirement holds, and its wording. They are evaluated lazily, so each may rely on those before it.
Checks = Iterator[tuple[bool, str]]


def first_flaw(fitted: Fitted) -> str | None:
    """Return the first requirement that the model does not meet, or None if it is sound."""
    checks = chain(
        _rule_checks(fitted.rule),
        _settings_checks(fitted),
        _count_checks(fitted),
        _estimate_checks(fitted),
        _balancing_checks(fitted),
        _fact_checks(fitted),
        _no_evidence_checks(fitted),
    )
    return next((requirement for holds, requirement in checks if not holds), None)


def _settings_checks(fitted: Fitted) -> Checks:
    settings = fitted.settings
    is_calibrated = settings.method == "calibrate"
    yield is_calibrated == bool(fitted.rule.score), "a score column goes with the method 'calibrate'"
    numerator, denominator = settings.rate
    yield 0 <= numerator <= denominator and denominator > 0, "the rate must be from 0 to 1"
    yield settings.tolerance is None or 0 <= settings.tolerance <= 1, "the tolerance must be from 0 to 1"
    yield all(is_readable(value) for _, value in fitted.options or ()), "the options must be of known types"
    reasons_by_feature = [len(by_bin) for by_bin in fitted.bin_reasons]
    yield reasons_by_feature in ([], [bins.size for bins in fitted.rule.features]), "each bin must have its reason"
    if fitted.target:
        yield from _value_checks(fitted.target.column, fitted.target.bins.values)
    if fitted.privileged is not None:
        yield 0 <= fitted.privileged < len(fitted.rule.groups), "the privileged group must be one of the groups"


def _count_checks(fitted: Fitted) -> Checks:
    rule = fitted.rule
    groups = len(rule.groups)
    yield _are_counts([fitted.rows, fitted.unlabelled, fitted.unscored]), "row counts must be 0 or more"
    yield len(fitted.groups) == groups or (rule.blind and not fitted.groups), "each group must have its counts"
    yield len(fitted.trained_groups) in (0, groups), "each group must have its counts from the fit"
    for fit in (*fitted.groups, *fitted.trained_groups):
        subsets = [fit.selected, fit.favorable or 0, fit.labelled or 0]
        yield _are_counts([fit.rows, *subsets]) and max(subsets) <= fit.rows, "a group's counts must be within its rows"
    right_length = len(fitted.knocked_out) == (groups if rule.knockouts else 0)
    yield right_length and _are_counts(fitted.knocked_out), "each group must have its count of knocked-out rows"
    yield len(fitted.bin_rows) == len(rule.features), "each feature must have its training counts"
    right_shape = [len(by_group) for by_group in fitted.unbinned] in ([], [groups] * len(rule.features))
    are_counts = all(_are_counts(pair) for by_group in fitted.unbinned for pair in by_group)
    yield right_shape and are_counts, "each group must have its counts of rows in no bin"
    for feature, (bins, by_group) in enumerate(zip(rule.features, fitted.bin_rows, strict=True)):
        in_no_bin = map(sum, fitted.rows_in_no_bin(feature))
        right_shape = [len(rows) for rows in by_group] == [bins.size] * groups
        with_the_rest = zip(by_group, in_no_bin, fitted.knocked_out or [0] * groups, strict=False)
        has_rows = all(_are_counts(rows) and sum(rows) + rest + refused > 0 for rows, rest, refused in with_the_rest)
        has_rows = has_rows and any(map(any, by_group))
        yield right_shape and has_rows, f"{bins.column.name!r} must have training counts for each group and bin"


def _estimate_checks(fitted: Fitted) -> Checks:
    for estimate in fitted.estimates:
        yield fitted.rule.blind, "a model with inferred groups must not read the group"
        names = {*estimate.attribute.names, None}
        yield {group.name for group in estimate.groups} <= names, "an inferred group must have a column"
        rates = [rate for group in estimate.groups for rate in (group.rate, group.weighted_rate)]
        yield all(0 <= (rate or 0) <= 1 for rate in (*rates, estimate.fitted_gap)), "a rate must be from 0 to 1"
        shapes = [[len(rows) for rows in by_group] for by_group in estimate.bin_rows]
        expected = [[bins.size] * len(estimate.compared) for bins in fitted.rule.features]
        yield shapes == expected, "each inferred group must have its training counts"


def _balancing_checks(fitted: Fitted) -> Checks:
    if balancing := fitted.balancing:
        rule = fitted.rule
        yield rule.blind, "only a blind card is balanced"
        for card in (balancing.before, balancing.after):
            yield from _card_checks(rule, Card(balancing.start, Cut(card.cutoff)))
            shares = (card.rate, card.impact_ratio, card.accuracy, card.auc)
            yield all(0 <= (share or 0) <= 1 for share in shares), "a card's figures must be from 0 to 1"


def _fact_checks(fitted: Fitted) -> Checks:
    """Check what format version 2 added. A model of version 1 has none of it."""
    rule = fitted.rule
    right_shape = [len(by_bin) for by_bin in fitted.bin_labels] in ([], [bins.size for bins in rule.features])
    are_counts = all(_are_counts(pair) for by_bin in fitted.bin_labels for pair in by_bin)
    yield right_shape and are_counts, "each bin must have its label counts"
    are_finite = all(math.isfinite(odds.slope + odds.intercept) for odds in fitted.odds)
    yield are_finite and len(fitted.odds) in (0, len(rule.cards)), "each card must have finite odds"
    if baseline := fitted.baseline:
        has_bands = len(baseline.rows) == len(baseline.cuts) + 1 and _rise(baseline.cuts)
        yield has_bands and _are_counts(baseline.rows), "the baseline must have rows for each of its rising bands"
    numeric = {column.name for column in rule.columns if column.family == "number"}
    for span in fitted.spans or ():
        is_finite = -math.inf < span.low <= span.high < math.inf and 0 <= span.slack < math.inf
        yield is_finite and span.column in numeric, "a span must be a finite range of a numeric column"


def _no_evidence_checks(fitted: Fitted) -> Checks:
    rule = fitted.rule
    columns = {bins.column.name: bins.column for bins in rule.features}
    if rule.score:
        columns[rule.score.name] = rule.score
    for lacking in fitted.no_evidence:
        yield lacking.column in columns, "values without evidence must be those of a feature or of the score"
        yield from _value_checks(columns[lacking.column], lacking.values)
        yield all(start < stop for start, stop in lacking.ranges), "a range without evidence must start before it stops"
        yield _are_counts([lacking.rows_out_of_range]), "row counts must be 0 or more"


def _rule_checks(rule: Rule) -> Checks:
    yield from _group_checks(rule.groups)
    yield bool(rule.groups.columns) or rule.blind, "a model without sensitive columns must have one card"
    yield bool(rule.features) != bool(rule.score), "there must be either features or a score column"
    yield len(rule.features) <= MAX_FEATURES, f"there must be at most {MAX_FEATURES} features"
    names = [
        *(column.name for column in rule.groups.columns if not column.bands),
        *(bins.column.name for bins in rule.features),
    ]
    yield len(set(names)) == len(names), "no column may be listed twice"
    for bins in rule.features:
        yield from _bin_checks(bins)
    if rule.score:
        yield from _value_checks(rule.score, ())
        yield rule.score.family == "number", "a score must be numeric"
    yield bool(rule.score) or not rule.lower_is_better, "only an outside score can be negated"
    for column in rule.knockouts:
        yield from _value_checks(column, ())
        yield column.family != "time" and not column.bands, f"{column.name!r} must be a yes/no column"
    if rule.tie_break:
        yield from _value_checks(rule.tie_break, ())
    yield len(rule.cards) == (1 if rule.blind else len(rule.groups)), "there must be a card per group, or one if blind"
    if rule.own_unit:
        yield 0 < len(rule.unseen_points) == len(rule.features), "each feature must have points for an unseen value"
        is_shared = all(card.points == rule.cards[0].points and not card.offset for card in rule.cards)
        yield is_shared, "a given or scaled card must be the same for all groups"
    for card in rule.cards:
        yield from _card_checks(rule, card)
    yield from _alias_checks(rule.score_aliases, [card.cut.cutoff for card in rule.cards] if rule.score else [])


def _group_checks(groups: Groups) -> Checks:
    yield 0 < len(groups) <= MAX_GROUPS, f"there must be from 1 to {MAX_GROUPS} groups"
    yield all(len(member) == len(groups.columns) for member in groups.members), "a group has one value per column"
    yield len(set(groups.members)) == len(groups), "no group may be listed twice"
    for position, column in enumerate(groups.columns):
        yield from _value_checks(column, groups.bins(position).values)
        if column.bands:
            has_bands = column.kind != "text" and _rise_within_limits(column.bands)
            are_band_numbers = {*groups.bins(position).values} <= {None, *range(len(column.bands) + 1)}
            yield has_bands and are_band_numbers, f"{column.name!r} must fit its bands"


def _bin_checks(bins: Bins) -> Checks:
    name = bins.column.name
    if isinstance(bins, Ranges):
        yield from _value_checks(bins.column, ())
        yield bins.column.kind != "text", f"{name!r} is text, so it cannot have cuts"
        yield _rise(bins.cuts), f"the cuts of {name!r} must rise"
        yield not bins.cuts_start_bins or _rise_within_limits(bins.cuts), f"the cuts of {name!r} must be in range"
        yield _rise_within_limits(bins.special), f"the special codes of {name!r} must rise"
        yield from _alias_checks(bins.aliases, bins.special + bins.cuts)
        yield len(bins.names) in (0, len(bins.rising)), f"each range of {name!r} must have a name, or none"
    else:
        yield from _value_checks(bins.column, bins.values)
        yield from _alias_checks(bins.aliases, bins.values)
        are_consecutive = set(bins.bin_indexes) == set(range(bins.size - bins.other))
        yield len(bins.bin_indexes) == len(bins.values) and are_consecutive, f"each value of {name!r} must have a bin"
        yield bins.size > 0, f"{name!r} must have a bin"


def _alias_checks(aliases: Aliases, known: Collection[Value]) -> Checks:
    for alias, number in aliases:
        is_close = math.isclose(alias, number, rel_tol=1e-6, abs_tol=1e-38)
        yield is_close and number in known, "an alias must be a rounding of a number that the model uses"


def _card_checks(rule: Rule, card: Card) -> Checks:
    yield [*map(len, card.points)] == [bins.size for bins in rule.features], "a card must have points for each bin"
    by_feature = zip(card.points, rule.unseen_points, strict=True)
    largest_total = sum(max(abs(unseen), *map(abs, points)) for points, unseen in by_feature)
    largest_total += abs(card.offset) + abs(rule.base_points)
    yield largest_total <= MOST_POINTS, "a card's points must add up within 32 bits"
    is_whole = abs(card.cut.cutoff) <= MOST_POINTS and card.cut.cutoff.is_integer()
    yield is_whole or bool(rule.score), "a cutoff must be a whole number of points"
    largest_tie = 16**TIE_HASH_DIGITS if rule.tie_break else 0
    yield 0 <= card.cut.tie <= largest_tie, "a tie must be within the hash of a tie_break"
    yield not (rule.blind and (card.pooled or card.offset)), "a blind card cannot depend on the group"


def _value_checks(column: Column, values: tuple[Value, ...]) -> Checks:
    yield bool(column.name) and "\0" not in column.name, "a column must have a name"
    yield column.kind not in ("null", "other"), f"{column.name!r} must be of a kind that can be binned"
    fitting = all(value is None or _fits(column, value) for value in values)
    yield fitting, f"the values of {column.name!r} must be of its kind, {column.kind}"
    yield len({*map(key_of, values)}) == len(values), f"no value of {column.name!r} may be listed twice"


def _fits(column: Column, value: str | float) -> bool:
    if isinstance(value, str):
        return column.kind == "text" and key_of(value) is not None
    if column.kind == "boolean":
        return value in (0, 1)
    if column.kind == "integer":
        return value.is_integer() and abs(value) < _MOST_ROWS
    return column.kind != "text" and not math.isnan(value)


def _rise(numbers: tuple[float, ...]) -> bool:
    return all(lower < higher for lower, higher in pairwise(numbers))


def _rise_within_limits(cuts: tuple[float, ...]) -> bool:
    return _rise((-LARGEST_CUT, *cuts, LARGEST_CUT))


def _are_counts(values: Iterable[float]) -> bool:
    return all(0 <= value <= _MOST_ROWS for value in values)
