"""What a printed model says."""

from dataclasses import fields

import pyarrow as pa

from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._front.results import tables
from fairsql._front.results.display import Block, Facts, Grid, count, figure
from fairsql._model.fitted import Fitted
from fairsql._model.notes import texts
from fairsql._scorecards.drivers import Driver, drivers

_MOST_NAMES = 40
_MOST_DRIVERS = 5


def model_blocks(fitted: Fitted) -> list[Block]:
    settings = fitted.settings
    verb = "recalibrated" if settings.recalibrated else "fitted"
    title = f"fairsql model {fitted.rule.id}: {settings.method}, {verb} on {fitted.rows:,} rows of {fitted.source}"
    return [
        title,
        Facts(model_facts(fitted)),
        _groups(fitted),
        _legend(fitted),
        *(driver_blocks(fitted, _MOST_DRIVERS) if fitted.rule.blind else ()),
        *(f"Warning: {text}" for text in texts(fitted.notes, warnings=True)),
    ]


def model_facts(fitted: Fitted) -> list[tuple[str, str]]:
    """The roles, what was assumed, and what was left out."""
    rule, settings, target = fitted.rule, fitted.settings, fitted.target
    roles = {
        "target": target and target.column.name,
        "favorable": target and target.column.show(target.favorable),
        "sensitive": ", ".join(rule.groups.names),
        "privileged": None if fitted.privileged is None else rule.groups.show(fitted.privileged),
        "score": rule.score and f"{rule.score.name}, where {'lower' if rule.lower_is_better else 'higher'} is better",
        "weight": settings.weight,
        "tie_break": rule.tie_break and rule.tie_break.name,
    }
    facts = [(role, f"{text} (inferred)" if role in fitted.inferred else text) for role, text in roles.items() if text]
    if rule.features:
        facts.append(("features", _names([bins.column.name for bins in rule.features])))
        facts.append(("smoothing", settings.smoothing))
    if settings.monotone:
        facts.append(("monotone", _names([f"{name} {direction}" for name, direction in settings.monotone])))
    if fitted.left_out:
        facts.append(("left out", _names([f"{name} ({reason})" for name, reason in fitted.left_out], most=500)))
    if fitted.unlabelled:
        use = "left out, also of the cutoffs and the rates" if fitted.labelled_only else "in the cutoffs and the rates"
        facts.append(("no label", f"{fitted.unlabelled:,} rows, {use}"))
    facts += [("rate", _aim(fitted)), ("group", "not read when deciding" if rule.blind else "read when deciding")]
    return [*facts, *(("note", note) for note in texts(fitted.notes, warnings=False))]


def _aim(fitted: Fitted) -> str:
    settings, constraint = fitted.settings, CONSTRAINTS[fitted.settings.constraint]
    parts = [f"{float(fitted.rate):.3f} overall"]
    if settings.places:
        parts.append(f"for {settings.places:,} places")
    if constraint.ignores_groups:
        parts.append("with nothing held equal")
    if constraint.needs_labels:
        measures = filter(None, (constraint.measure, constraint.also))
        parts.append(f"with equal {' and '.join(f'{measure.name}s' for measure in measures)}")
    if settings.tolerance is not None:
        parts.append(f"with a gap of up to {settings.tolerance:g}")
    if settings.min_impact_ratio is not None:
        parts.append(f"with an impact ratio of at least {settings.min_impact_ratio:g}")
    if settings.cost_ratio is not None:
        parts.append(f"at a cost ratio of {settings.cost_ratio:g}")
    return ", ".join(parts)


def _names(names: list[str], most: int = _MOST_NAMES) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _groups(fitted: Fitted) -> Grid:
    groups = fitted.rule.groups
    counts = ["rows", "labelled"] if fitted.unlabelled and not fitted.labelled_only else ["rows"]
    rows = [
        [
            groups.show(group) + (" (pooled)" if row["pooled"] else ""),
            *(count(row[name]) for name in counts),
            figure(row["base_rate"]),
            figure(row["selection_rate"]),
            figure(row["cutoff"], ".6g"),
        ]
        for group, row in enumerate(tables.model_groups(fitted).to_pylist())
    ]
    return Grid([" / ".join(groups.names), *counts, "base rate", "selection rate", "cutoff"], rows)


def _legend(fitted: Fitted) -> str:
    rule = fitted.rule
    score = rule.score.name if rule.score else "its points"
    reach = "is at most" if rule.lower_is_better else "reaches" if rule.score else "reach"
    base = " The base rate is the favorable share of the labels." if any(fit.labelled for fit in fitted.groups) else ""
    return f"A row is selected when {score} {reach} the cutoff.{base} Rates are of the rows that set the cutoffs."


def drivers_table(fitted: Fitted) -> pa.Table:
    found = drivers(fitted)
    types = {own.name: pa.string() if own.type is str else pa.float64() for own in fields(Driver)}
    return pa.table({name: pa.array([getattr(d, name) for d in found], type_) for name, type_ in types.items()})


def driver_blocks(fitted: Fitted, most: int) -> list[Block]:
    """For each sensitive column, the features with the largest parts in either direction."""
    found, blocks = drivers(fitted), list[Block]()
    for column in dict.fromkeys(driver.sensitive for driver in found):
        own = [driver for driver in found if driver.sensitive == column]
        shown = sorted(own, key=lambda driver: -abs(driver.gap))[:most]
        rows = [[d.feature, figure(d.gap, "+,.0f"), figure(d.reveals, ".0%")] for d in shown]
        if rest := [driver for driver in own if driver not in shown]:
            rows.append([f"{len(rest):,} more", figure(sum(d.gap for d in rest), "+,.0f"), ""])
        gap = sum(driver.gap for driver in own)
        blocks.append(f"On average {own[0].highest} has {gap:,.0f} more points than {own[0].lowest}, from:")
        blocks.append(Grid(["feature", "points", f"reveals {column}"], rows))
    return blocks
