"""What a report says first, in plain words."""

from fairsql._audit.statistics import ALPHA, BELOW, NOT_BELOW, TOO_FEW
from fairsql._front.results.audit_figures import AuditFigures
from fairsql._front.results.audit_text import CAVEATS, left_out, rate_name
from fairsql._front.results.check_figures import CheckFigures
from fairsql._front.results.display import count
from fairsql._model.errors import listing
from fairsql._model.fitted import Fitted

_MOST_PROBLEMS = 3


def headline(audit: AuditFigures) -> str:
    said, missed = _verdict(audit), left_out(audit, 2)
    return f"{said} Left out: {missed}." if missed and audit.selection_rate is not None else said


def _verdict(audit: AuditFigures) -> str:
    comparison = audit._standing
    if audit.selection_rate is None:
        return "No row has a decision, so there is nothing to compare."
    if audit.parity_gap is None:
        few = "Only one" if comparison.compared else "No"
        return f"{few} group has decisions that count, so there is nothing to compare."
    if audit.impact_ratio is None or comparison.reference is None:
        return f"Nobody{' in the reference' if comparison.named else ''} is selected, so the groups cannot be compared."
    base = f"the highest {rate_name(audit)}"
    if comparison.named:
        base = f"the {rate_name(audit)} of {comparison.groups.show(comparison.reference)!r}"
    if audit.four_fifths == BELOW:
        return f"Below four fifths of {base}: {_groups(audit, BELOW)}."
    if audit.four_fifths == NOT_BELOW:
        return f"Every group{' that is compared' if any(comparison.set_aside) else ''} reaches four fifths of {base}."
    few = "decisions" if comparison.undecided else "rows"
    return f"There are too few {few} to tell whether every group reaches four fifths of {base}."


def what_it_does(fitted: Fitted) -> str:
    rule, groups = fitted.rule, " and ".join(fitted.rule.groups.names)
    if not rule.blind:
        own = "its own points and cutoff" if len({card.points for card in rule.cards}) > 1 else "its own cutoff"
        own = "points for itself" if fitted.settings.method == "nb" else own
        return (
            f"This model reads a person's {groups} when it decides: each group has {own}, so people who are alike in "
            "all else can get different decisions. US law generally forbids that in employment tests and in credit "
            "scoring, and other countries restrict it."
        )
    if fitted.settings.constraint == "none" or fitted.settings.method == "nbns":
        return (
            f"This model is an unconstrained baseline: one score and one cutoff for everybody. It never reads "
            f"{groups}, and does nothing to bring the groups' rates together."
        )
    return (
        f"This model never reads {groups} when it decides: everybody gets the same points and cutoff. But {groups} "
        "shaped those points in training, so it brings the groups' rates together through proxies, features that go "
        "with the group. That holds only while they go with it as they did in training."
    )


def audit_findings(audit: AuditFigures) -> list[str]:
    found = [note.text for note in audit._notes if note.warning]
    scoring = audit._outcomes.scoring
    if audit.selection_rate is not None and scoring and scoring.decides:
        found.append(f"Of {count(audit.rows - audit.unscored)} scores, {audit.selection_rate:.1%} are {scoring.side}.")
    elif audit.selection_rate is not None:
        found.append(f"Of {count(audit.rows - audit.unscored)} decisions, {audit.selection_rate:.1%} are favorable.")
        if audit.accuracy is not None:
            found[-1] += f" Where there is a label, {audit.accuracy:.1%} agree with it."
    if audit.parity_gap is not None and audit.parity_gap_interval:
        found.append(_gap(audit, audit.parity_gap, *audit.parity_gap_interval))
    if audit.equal_opportunity_gap is not None:
        found.append(
            "Equal selection rates are not equal error rates. Among rows with a favorable label, the share "
            f"selected differs between groups by up to {_points(audit.equal_opportunity_gap)}; "
            "the intervals are under Errors by group."
        )
    if audit.impact_ratio is not None and TOO_FEW in audit._standing.verdicts:
        found.append(f"These groups could be on either side of four fifths: {_groups(audit, TOO_FEW)}.")
    if len(audit.marginals) > 1:
        for name, alone in audit.marginals.items():
            if alone.four_fifths == BELOW:
                found.append(f"By {name} alone, below four fifths: {_groups(alone, BELOW)}.")
    parts = enumerate(audit.by.values())
    if (by := audit._outcomes.by) and (below := [by.show(i) for i, part in parts if part.four_fifths == BELOW]):
        found.append(f"A group is below four fifths within these values of {' / '.join(by.names)}: {listing(below)}.")
    if audit._outcomes.strata:
        found += [_controlled(part) for part in audit._alone or [audit]]
    found += [note.text for note in audit._notes if note.kind in CAVEATS and not note.warning]
    if audit.unscored:
        found.append(f"Rows with no decision, which are in no rate: {count(audit.unscored)}.")
    if audit.unknown_group:
        found.append(f"Rows with no known group, which are shown as NULL: {count(audit.unknown_group)}.")
    return found


def drift_findings(check: CheckFigures) -> list[str]:
    if check.ok:
        return ["The drift check passes: nothing has moved past its threshold by more than sampling noise."]
    more = len(check.problems) - _MOST_PROBLEMS
    rest = [f"{more:,} more are listed under Drift."] if more > 0 else []
    return [" ".join(["The drift check fails.", *check.problems[:_MOST_PROBLEMS], *rest])]


def _gap(audit: AuditFigures, gap: float, low: float, high: float) -> str:
    rates = {group: audit._standing.rates[group] or 0.0 for group in audit._standing.compared}
    ranked = sorted(rates, key=rates.__getitem__)
    lowest, highest = (f"{rates[g]:.1%} ({audit._outcomes.groups.show(g)})" for g in (ranked[0], ranked[-1]))
    return (
        f"{rate_name(audit).capitalize()}s run from {lowest} to {highest}, a gap of {_points(gap)} "
        f"(95% interval {100 * low:.1f} to {100 * high:.1f}). "
        + ("Sampling noise does not explain it." if low > 0 else "Sampling noise alone could explain it.")
        * (gap > 0)
    ).strip()


def _controlled(audit: AuditFigures) -> str:
    outcomes, tests = audit._outcomes, audit.groups["controlled_p_value"].to_pylist()
    within = f"Within each {' and '.join(outcomes.strata.names if outcomes.strata else ())}"
    if differing := [outcomes.groups.show(g) for g, p in enumerate(tests) if p is not None and p < ALPHA]:
        return (
            f"{within}, these differ from the reference by more than chance (p under {ALPHA}): {listing(differing, 6)}."
        )
    if all(p is None for p in tests):
        return f"{within}, no group of {' / '.join(outcomes.groups.names)} can be compared with the reference."
    return f"{within}, chance could explain the differences by {' / '.join(outcomes.groups.names)} that can be tested."


def _points(share: float) -> str:
    return f"{100 * share:.1f} percentage points"


def _groups(audit: AuditFigures, verdict: str) -> str:
    return listing(
        [audit._outcomes.groups.show(g) for g, own in enumerate(audit._standing.verdicts) if own == verdict], 6
    )
