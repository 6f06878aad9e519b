"""What a printed model says."""

import pyarrow as pa

from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._front.summaries.display import Block, Facts, Grid, count, figure, heading_of
from fairsql._jobs.methods import GIVEN
from fairsql._model.fitted import Fitted
from fairsql._model.notes import texts, worded
from fairsql._scorecards.balanced import current_rates
from fairsql._scorecards.drivers import Driver, drivers

_MAX_NAMES = 40
_MAX_NAMES_LEFT_OUT = 500
_MAX_DRIVERS = 5


def model_blocks(fitted: Fitted, groups: pa.Table) -> list[Block]:
    """The summary of a model. `groups` is `Model.groups`."""
    settings = fitted.settings
    verb = "recalibrated" if settings.recalibrated else "fitted"
    return [
        f"fairsql model {fitted.rule.id}: {settings.method}, {verb} on {fitted.rows:,} rows of {fitted.source}",
        Facts(model_facts(fitted)),
        *_group_grids(fitted, groups),
        _legend(fitted),
        *balancing_blocks(fitted),
        *(driver_blocks(fitted, _MAX_DRIVERS) if fitted.rule.blind else ()),
        *(f"Warning: {text}" for text in texts(fitted.notes, warnings=True)),
    ]


def model_facts(fitted: Fitted) -> list[tuple[str, str]]:
    """The roles, what was assumed, and what was left out."""
    rule = fitted.rule
    settings = fitted.settings
    facts = _role_facts(fitted)
    if rule.features:
        facts.append(("features", _listed([bins.column.name for bins in rule.features])))
    if rule.features and settings.method != GIVEN:
        facts.append(("smoothing", settings.smoothing))
    if settings.scale:
        facts.append(
            ("scale", "{:g} points at odds of {:g} to 1, and {:g} more for each doubling".format(*settings.scale))
        )
    if settings.monotone:
        facts.append(("monotone", _listed([f"{name} {direction}" for name, direction in settings.monotone])))
    if fitted.left_out:
        left_out = [f"{name} ({reason})" for name, reason in fitted.left_out]
        facts.append(("left out", _listed(left_out, _MAX_NAMES_LEFT_OUT)))
    if fitted.unlabelled:
        use = "left out of the points, the cutoffs" if fitted.labelled_only else "counted in the cutoffs"
        facts.append(("no label", f"{fitted.unlabelled:,} rows, {use} and the rates"))
    facts.append(("rate", _goal(fitted)))
    facts.append(("group", "not read when deciding" if rule.blind else "read when deciding"))
    return facts + [("note", text) for text in texts(fitted.notes, warnings=False)]


def _role_facts(fitted: Fitted) -> list[tuple[str, str]]:
    rule = fitted.rule
    target = fitted.target
    roles = {
        "target": target and target.column.name,
        "favorable": target and target.column.show(target.favorable),
        "sensitive": ", ".join(rule.groups.names),
        "estimated": "; ".join(f"{e.attribute.name} from {', '.join(e.attribute.names)}" for e in fitted.estimates),
        "privileged": None if fitted.privileged is None else rule.groups.show(fitted.privileged),
        "score": rule.score and f"{rule.score.name}, where {'lower' if rule.lower_is_better else 'higher'} is better",
        "unknown": _unknown_values(fitted),
        "weight": fitted.settings.weight,
        "tie_break": rule.tie_break and rule.tie_break.name,
        "knockout": ", ".join(column.name for column in rule.knockouts),
    }
    return [(role, f"{text} (inferred)" if role in fitted.inferred else text) for role, text in roles.items() if text]


def _unknown_values(fitted: Fitted) -> str | None:
    if fitted.settings.unknown is None:
        return None
    return ", ".join([*(v if isinstance(v, str) else f"{v:g}" for v in fitted.settings.unknown), "NULL"])


def _goal(fitted: Fitted) -> str:
    """The selection rate that the cutoffs aimed at, and the conditions on it."""
    settings = fitted.settings
    constraint = CONSTRAINTS[settings.constraint]
    clauses = [f"{float(fitted.rate):.3f} overall"]
    if settings.places:
        clauses.append(f"for {settings.places:,} places")
    if settings.cutoff is not None:
        clauses.append(f"at the given cutoff of {settings.cutoff:.10g}")
    if constraint.ignores_groups:
        clauses.append("with no fairness constraint")
    if constraint.needs_labels:
        metrics = [f"{metric.name}s" for metric in (constraint.metric, constraint.second_metric) if metric]
        clauses.append(f"with equal {' and '.join(metrics)}")
    clauses += _limit_clauses(fitted)
    if settings.cost_ratio is not None:
        clauses.append(f"at a cost ratio of {settings.cost_ratio:g}")
    return ", ".join(clauses)


def _limit_clauses(fitted: Fitted) -> list[str]:
    """The gap and the ratio that were asked for. A blind model that may not keep to them also gives the actual ones."""
    settings = fitted.settings
    can_measure = fitted.rule.blind and not CONSTRAINTS[settings.constraint].needs_labels
    has_limits = settings.tolerance is not None or settings.min_impact_ratio is not None
    by_column = current_rates(fitted) if can_measure and has_limits else []
    gap = max((rates.gap for rates in by_column), default=None)
    ratio = min((rates.ratio for rates in by_column), default=None)

    def clause(name: str, limit: str, actual: float | None, *, missed: bool) -> str:
        if not (settings.recalibrated or missed):
            return f"with {name} of {limit}"
        if actual is None:
            return f"with {name} that was not measured on these rows (the fit asked for {limit})"
        return f"with {name} of {actual:.3f} on these rows (the fit asked for {limit})"

    clauses = []
    if settings.tolerance is not None:
        missed = gap is not None and gap > settings.tolerance + 1e-12
        clauses.append(clause("a gap", f"up to {settings.tolerance:g}", gap, missed=missed))
    if settings.min_impact_ratio is not None:
        # A fit that misses its ratio gives no model.
        clauses.append(clause("an impact ratio", f"at least {settings.min_impact_ratio:g}", ratio, missed=False))
    return clauses


def _listed(names: list[str], limit: int = _MAX_NAMES) -> str:
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def _group_grids(fitted: Fitted, table: pa.Table) -> list[Grid]:
    """The recorded groups, and then each inferred attribute. `table` has their rows in that order."""
    groups = fitted.rule.groups
    grids = [_group_grid(fitted, table.slice(0, len(groups)))] if groups.columns or not fitted.estimates else []
    cutoff = figure(table["cutoff"][0].as_py(), ".6g")
    for estimate in fitted.estimates:
        lines = [
            [group.name or "NULL", count(round(group.rows)), figure(group.rate), figure(group.weighted_rate), cutoff]
            for group in estimate.groups
        ]
        lines = lines or [[name, "-", "-", "-", cutoff] for name in estimate.attribute.names]
        grids.append(Grid([estimate.attribute.name, "rows", "estimated rate", "weighted rate", "cutoff"], lines))
    return grids


def _group_grid(fitted: Fitted, table: pa.Table) -> Grid:
    groups = fitted.rule.groups
    counts = ["rows", "labelled"] if fitted.unlabelled and not fitted.labelled_only else ["rows"]
    lines = [
        [
            groups.show(group) + (" (pooled)" if row["pooled"] else ""),
            *(count(row[name]) for name in counts),
            figure(row["base_rate"]),
            figure(row["selection_rate"]),
            figure(row["cutoff"], ".10g" if fitted.rule.own_unit else ".6g"),
        ]
        for group, row in enumerate(table.to_pylist())
    ]
    return Grid([heading_of(groups), *counts, "base rate", "selection rate", "cutoff"], lines)


def _legend(fitted: Fitted) -> str:
    rule = fitted.rule
    condition = "its points reach"
    if rule.score:
        condition = f"{rule.score.name} {'is at most' if rule.lower_is_better else 'reaches'}"
    sentences = [
        f"A row is selected when {condition} the cutoff{', unless it is knocked out' if rule.knockouts else ''}."
    ]
    if any(fit.labelled for fit in fitted.groups) and (rule.groups.columns or not fitted.estimates):
        sentences.append("The base rate is the favorable share of the labels.")
    sentences.append("Rates are of the rows that set the cutoffs.")
    return " ".join(sentences)


def balancing_blocks(fitted: Fitted) -> list[Block]:
    """The figures of a blind card before and after it was balanced. Any other model has none."""
    if not (balancing := fitted.balancing):
        return []
    when = "At the fit, before it was recalibrated" if fitted.settings.recalibrated else "On the training rows"
    sentences = [f"{when}, balancing had this effect. The ratio is the lowest among the balanced groups."]
    if fitted.estimates:
        sentences.append("For inferred groups it is the worse of the two estimates.")
    if balancing.after.accuracy is None:
        sentences.append(worded("The cost in accuracy is unknown without labels; see target=."))
    elif fitted.unlabelled or fitted.settings.recalibrated:
        sentences.append("Accuracy and AUC cover only the rows with a label.")
    lines = [
        [name, *map(figure, (card.rate, card.impact_ratio, card.accuracy, card.auc))]
        for name, card in (("before", balancing.before), ("after", balancing.after))
    ]
    return [" ".join(sentences), Grid(["balancing", "selection rate", "impact ratio", "accuracy", "AUC"], lines)]


def drivers_by_column(fitted: Fitted) -> dict[str, list[Driver]]:
    """Each sensitive column's drivers, starting with the largest contribution in either direction."""
    by_column: dict[str, list[Driver]] = {}
    for driver in drivers(fitted):
        by_column.setdefault(driver.sensitive, []).append(driver)
    for column_drivers in by_column.values():
        column_drivers.sort(key=lambda driver: -abs(driver.gap))
    return by_column


def driver_blocks(fitted: Fitted, limit: int) -> list[Block]:
    """For each sensitive column, a table of the features that contribute most to its gap in mean points."""
    blocks: list[Block] = []
    digits = ",.3f" if fitted.rule.own_unit else ",.0f"
    for column, ranked in drivers_by_column(fitted).items():
        lines = [
            [driver.feature, figure(driver.gap, f"+{digits}"), figure(driver.reveals, ".0%")]
            for driver in ranked[:limit]
        ]
        if rest := ranked[limit:]:
            lines.append([f"{len(rest):,} more", figure(sum(driver.gap for driver in rest), f"+{digits}"), ""])
        gap = sum(driver.gap for driver in ranked)
        is_recorded = ranked[0].reveals is not None
        lead = "On average" if is_recorded else "By estimate, on average"
        blocks.append(f"{lead} {ranked[0].highest} has {gap:{digits}} more points than {ranked[0].lowest}, from:")
        # What a feature reveals of an inferred group is not measured, and a dash would read as "nothing".
        header = ["feature", "points", f"reveals {column}"] if is_recorded else ["feature", "points"]
        blocks.append(Grid(header, [line[: len(header)] for line in lines]))
    return blocks
