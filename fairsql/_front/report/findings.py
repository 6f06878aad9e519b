"""What a report says first, in plain words: its headline and its findings."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from fairsql._audit.estimates import InferredComparison
from fairsql._audit.statistics import ALPHA, BELOW, NOT_BELOW, TOO_FEW
from fairsql._front.summaries.audit import (
    ADVERSE,
    CAVEATS,
    FLAGGED,
    group_verdicts,
    groups_left_out,
    rate_name,
    step_name,
    worst_adverse_verdict,
)
from fairsql._front.summaries.display import count, heading_of
from fairsql._model.errors import listing
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note

if TYPE_CHECKING:
    from fairsql._front.results.audit import Audit
    from fairsql._front.results.check import Check

_MAX_PROBLEMS = 3
_MAX_GROUP_NAMES = 6
LIMITS = (
    "Intervals treat what is counted as an independent sample, and allow for the number of groups compared. The "
    "four-fifths rule is a rule of thumb. This report measures rates: it does not show that the labels are right, why "
    "the groups differ, or that the decisions are lawful."
)


def headline(audit: Audit) -> str:
    """The verdict on each attribute, adverse ones first. If none is adverse but a slice is, it says that too."""
    adverse_first = sorted(audit._attributes, key=lambda attribute: not adverse_findings(attribute))
    is_named = audit._outcomes.attributes or audit._outcomes.moments
    sentences = list(map(_headline_by_name if is_named else _headline, adverse_first))
    if (slices := audit._outcomes.by) and not adverse_findings(adverse_first[0]) and _slice_findings(audit):
        sentences.append(f"But a group falls short within some values of {heading_of(slices)}.")
    return " ".join(sentences)


def headline_verdict(audit: Audit) -> str:
    """The answer of the four-fifths rule that the headline gives."""
    if any(map(adverse_findings, audit._attributes)):
        return BELOW
    verdicts = [
        each.four_fifths for attribute in audit._attributes for each in _deciding_columns(attribute) or [attribute]
    ]
    if _slice_findings(audit):  # one of many slices may be adverse by chance, so this only withholds the pass
        verdicts.append(TOO_FEW)
    return next(verdict for verdict in (BELOW, TOO_FEW, NOT_BELOW) if verdict in verdicts)


def _deciding_columns(audit: Audit) -> list[Audit]:
    """The audits by each column alone, if any of them can tell what their combinations are too thin for."""
    columns = audit._single_column_audits
    can_tell = any(column.four_fifths == NOT_BELOW for column in columns)
    return columns if can_tell and audit.four_fifths == TOO_FEW else []


def _headline_by_column(audit: Audit, columns: list[Audit]) -> str:
    """Each column's verdict, said once for the columns that share it."""
    left_out = ", ".join(dict.fromkeys(filter(None, (groups_left_out(column, max_names=2) for column in columns))))
    names_by_verdict: dict[str, list[str]] = {}
    for column in columns:
        verdict = _verdict(column, leaves_out=bool(left_out))
        names_by_verdict.setdefault(verdict, []).append(heading_of(column._outcomes.groups))
    sentences = [
        f"By {' and by '.join(names)}, {verdict[0].lower()}{verdict[1:]}" for verdict, names in names_by_verdict.items()
    ]
    sentences.append(f"Some combinations have too few {audit._outcomes.noun} to tell.")
    if left_out:
        sentences.append(f"Left out: {left_out}.")
    return " ".join(sentences)


def _headline_by_name(audit: Audit) -> str:
    text = _headline(audit)
    if text.startswith("By "):
        return text
    estimated = "estimated " if audit._outcomes.moments else ""
    return f"By {estimated}{heading_of(audit._outcomes.groups)}: {text[0].lower()}{text[1:]}"


def _headline(audit: Audit) -> str:
    """The first adverse finding, if there is one. Any other verdict could reassure, so it says whom it leaves out."""
    if adverse := adverse_findings(audit):
        return adverse[0]
    if columns := _deciding_columns(audit):
        return _headline_by_column(audit, columns)
    left_out = groups_left_out(audit, max_names=2)
    verdict = _verdict(audit, leaves_out=any(audit._comparison.set_aside))
    if left_out and audit.selection_rate is not None:
        return f"{verdict} Left out: {left_out}."
    return verdict


def adverse_findings(audit: Audit) -> list[str]:
    """A sentence for each table in which a group is below four fifths or flagged: overall, and then at each step."""
    passages = {f"from {step_name(audit)}" if audit.stages else "": audit}
    if len(audit.stages) > 1:
        passages |= {f"at the step from {step_name(audit, step)}": stage for step, stage in audit.stages.items()}
    sentences = []
    for passage_name, passage in passages.items():
        # The combinations come first, and then each column alone.
        groupings = sorted(passage._groupings, key=lambda grouping: grouping is not passage)
        for verdict, grouping in product(ADVERSE, groupings):
            if verdict not in group_verdicts(grouping):
                continue
            claim = "the impact ratio is under 0.8 and the difference is significant"
            if verdict == BELOW:
                claim = f"below four fifths of {_reference_rate(grouping)}"
            by = "" if grouping is passage else f"by {heading_of(grouping._outcomes.groups)} alone"
            if grouping._outcomes.moments:
                by = f"by estimated {heading_of(grouping._outcomes.groups)}"
            sentence = ", ".join(filter(None, [passage_name, by, claim]))
            sentences.append(f"{sentence[0].upper()}{sentence[1:]}: {_groups_with(grouping, verdict)}.")
    return sentences


def _reference_rate(audit: Audit) -> str:
    comparison = audit._comparison
    if comparison.named and comparison.reference is not None:
        return f"the {rate_name(audit)} of {comparison.groups.label(comparison.reference)!r}"
    return f"the highest {rate_name(audit)}"


def terms(audit: Audit) -> list[str]:
    """What the words in the tables mean."""
    rate = rate_name(audit)
    sentences = [
        f"The impact ratio is a group's {rate} divided by that of the reference group, which has "
        f"{'been named' if audit._comparison.named else 'the highest'}. The four-fifths rule asks for 0.8 or more.",
        'A group is "below" or "not below" when the whole 95% interval of its ratio is on that side of 0.8. '
        f'"{FLAGGED.capitalize()}" means that the ratio is under 0.8 and the p-value under {ALPHA}, though the '
        'interval reaches 0.8. "Too few to tell" is not a pass.',
        "The p-value is the chance of so large a difference if the groups' true rates were equal. Standard deviations "
        "measure the same difference, but unlike the p-value they do not allow for the number of groups compared.",
        "The shortfall is how many more of the group would have to be selected to match the reference group's rate.",
    ]
    if strata := audit._outcomes.strata:
        sentences.append(
            f"Within each {' and '.join(strata.names)}, an odds ratio under 1 means that the group did worse than the "
            "reference group. There the shortfall is the selections expected at the two groups' joint rate, less those "
            "made."
        )
        if audit._outcomes.person:
            sentences.append("Under Compared, a person counts once in each of those, so it can exceed the people.")
    if any(attribute._outcomes.moments for attribute in audit._attributes):
        sentences.append(
            'An estimated group is "below" if it is by either its estimated or its weighted rate, and "not below" only '
            "if it is by both. Its rows are the sum of its probabilities."
        )
    return sentences


def _verdict(audit: Audit, *, leaves_out: bool) -> str:
    comparison = audit._comparison
    if audit.selection_rate is None:
        return "No row has a decision, so there is nothing to compare."
    if audit.parity_gap is None:
        if isinstance(comparison, InferredComparison) and comparison.indistinct:
            return "The probabilities cannot tell the groups apart."
        how_many = "Only one" if comparison.compared else "No"
        return f"{how_many} group has decisions that count, so there is nothing to compare."
    if comparison.ties_hide_gap:
        return "Ties at the median score hide a gap between the groups. Audit a threshold instead."
    if audit.impact_ratio is None or comparison.reference is None:
        return f"Nobody{' in the reference' if comparison.named else ''} is selected, so the groups cannot be compared."
    reference_rate = _reference_rate(audit)
    if audit.stages:
        reference_rate += f" from {step_name(audit)}"
    if audit.four_fifths == NOT_BELOW:
        subject = "Every group that is compared" if leaves_out else "Every group"
        return f"{subject} reaches four fifths of {reference_rate}."
    lacking = "decisions" if comparison.undecided else audit._outcomes.noun
    return f"There are too few {lacking} to tell whether every group reaches four fifths of {reference_rate}."


def how_it_uses_groups(fitted: Fitted) -> str:
    """A paragraph on whether the model reads the sensitive columns when it decides, and what follows from that."""
    rule = fitted.rule
    sensitive = " and ".join([*rule.groups.names, *(f"estimated {each.attribute.name}" for each in fitted.estimates)])
    sensitive = sensitive or "a group"
    if not rule.blind:
        if fitted.settings.method == "nb":
            treatment = "earns its own points"
        elif len({card.points for card in rule.cards}) > 1:
            treatment = "has its own points and cutoff"
        else:
            treatment = "has its own cutoff"
        return (
            f"This model reads a person's {sensitive} when it decides: each group {treatment}, so people who are alike "
            "in all else can get different decisions. US law generally forbids that in employment tests and in credit "
            "scoring, and other countries restrict it."
        )
    if any(note.kind == "copy" for note in fitted.notes):
        return (
            "This model has one score and one cutoff for everybody, but it is not blind: it gives points for a feature "
            "that is a protected attribute or a copy of one, as the findings say."
        )
    if fitted.settings.constraint == "none" or fitted.settings.method == "nbns":
        kind = "has no fairness constraint" if rule.own_unit else "is an unconstrained baseline"
        return (
            f"This model {kind}: one score and one cutoff for everybody. It never reads "
            f"{sensitive}, and does nothing to bring the groups' rates together."
        )
    return (
        f"This model never reads {sensitive} when it decides: everybody gets the same points and cutoff. But "
        f"{sensitive} shaped those points in training, so it brings the groups' rates together through proxies, "
        "features that are correlated with the group. That holds only while those correlations stay as they were in "
        "training."
    )


def audit_findings(audit: Audit) -> list[str]:
    findings = [note.text for note in audit._notes if note.warning]
    for attribute in audit._attributes:
        findings += adverse_findings(attribute)[1:]  # the first is in the headline
    if audit.selection_rate is not None:
        findings.append(_overall_finding(audit, audit.selection_rate))
    for attribute in audit._attributes:
        if attribute.parity_gap is not None and attribute.parity_gap_interval:
            findings.append(_gap_finding(attribute, attribute.parity_gap, *attribute.parity_gap_interval))
    if audit.equal_opportunity_gap is not None:
        findings.append(
            "Equal selection rates are not equal error rates. Among rows with a favorable label, the share "
            f"selected differs between groups by up to {_percentage_points(audit.equal_opportunity_gap)}; "
            "the intervals are under Errors by group."
        )
    findings += _four_fifths_findings(audit)
    if audit._outcomes.strata:
        findings += _controlled_findings(audit)
    noun = audit._outcomes.noun.capitalize()
    findings += [note.text for note in audit._notes if is_finding(note)]
    if left_out := groups_left_out(audit):
        findings.append(f"Left out of the gap and the ratio: {left_out}.")
    if audit.unscored:
        findings.append(f"{noun} with no decision, which the rates leave out: {count(audit.unscored)}.")
    if audit.unknown_group:
        findings.append(f"{noun} whose group is blank or listed as unknown: {count(audit.unknown_group)}.")
    return findings


def is_finding(note: Note) -> bool:
    """Whether a note goes among the findings. Those on groups set aside are only summed up there."""
    return note.kind in CAVEATS and note.kind != "set_aside" and not note.warning


def _overall_finding(audit: Audit, rate: float) -> str:
    decided = count(audit.rows - audit.unscored)
    scoring = audit._outcomes.scoring
    if scoring and scoring.decides:
        return f"Of {decided} scores, {rate:.1%} are {scoring.side}."
    finding = f"Of {decided} decisions, {rate:.1%} are favorable."
    if audit.stages or audit._outcomes.person:
        outcome = f"got from {step_name(audit)}" if audit.stages else "were selected"
        finding = f"Of {decided} {audit._outcomes.noun}, {rate:.1%} {outcome}."
    if audit.accuracy is not None:
        finding += f" Where there is a label, {audit.accuracy:.1%} agree with it."
    return finding


def _gap_finding(audit: Audit, gap: float, low: float, high: float) -> str:
    comparison = audit._comparison
    rates = {group: comparison.rates[group] or 0.0 for group in comparison.compared}
    ranked = sorted(rates, key=lambda group: rates[group])

    def rate_of(group: int) -> str:
        return f"{rates[group]:.1%} ({comparison.groups.label(group)})"

    name = "estimated rate" if audit._outcomes.moments else rate_name(audit)
    finding = (
        f"{name.capitalize()}s run from {rate_of(ranked[0])} to {rate_of(ranked[-1])}, "
        f"a gap of {_percentage_points(gap)} (95% interval {100 * low:.1f} to {100 * high:.1f})."
    )
    if gap == 0:
        return finding
    if low > 0:
        return f"{finding} Sampling noise does not explain it."
    # The interval and the tests against the reference are different methods, and can disagree on small groups.
    if worst_adverse_verdict(audit):
        return f"{finding} That interval reaches 0, but a group still falls significantly short of the reference group."
    return f"{finding} Sampling noise alone could explain it."


def _four_fifths_findings(audit: Audit) -> list[str]:
    """What the headline does not say: the groups in doubt, and the slices in which one is below or flagged."""
    findings = []
    for attribute in audit._attributes:
        if attribute.impact_ratio is not None and TOO_FEW in group_verdicts(attribute):
            findings.append(f"These groups could be on either side of four fifths: {_groups_with(attribute, TOO_FEW)}.")
    return [*findings, *_slice_findings(audit)]


def _slice_findings(audit: Audit) -> list[str]:
    """The slices in which a group is below or flagged: overall, and then at each step of a funnel."""
    slices = audit._outcomes.by
    if not slices:
        return []
    claims = {BELOW: "is below four fifths", FLAGGED: "has a ratio under 0.8 and a significant difference"}
    subjects = {"A group": audit}
    if len(audit.stages) > 1:
        subjects |= {f"At the step from {step_name(audit, s)}, a group": stage for s, stage in audit.stages.items()}
    findings = []
    for subject, passage in subjects.items():
        worst = list(map(worst_adverse_verdict, passage.by.values()))
        for verdict, claim in claims.items():
            if names := [slices.label(index) for index, given in enumerate(worst) if given == verdict]:
                findings.append(f"{subject} {claim} within these values of {heading_of(slices)}: {listing(names)}.")
    return findings


def _controlled_findings(audit: Audit) -> Iterator[str]:
    """What the tests within strata say of each column: overall, and at any step of a funnel where groups differ."""
    strata = audit._outcomes.strata
    assert strata
    within = f"each {' and '.join(strata.names)}"
    differ = f"these differ from the reference by more than chance (p under {ALPHA})"
    for column in audit._single_column_audits or [audit]:
        name = heading_of(column._outcomes.groups)
        opening = f"From {step_name(audit)}, within {within}" if audit.stages else f"Within {within}"
        if differing := _differing_within_strata(column):
            yield f"{opening}, {differ}: {differing}."
        elif column.groups["controlled_p_value"].null_count == column.groups.num_rows:
            yield f"{opening}, no group of {name} can be compared with the reference."
        else:
            yield f"{opening}, chance could explain the differences by {name} that can be tested."
        for step, stage in column.stages.items() if len(audit.stages) > 1 else ():
            if differing := _differing_within_strata(stage):
                yield f"At the step from {step_name(audit, step)}, within {within}, {differ}: {differing}."


def _differing_within_strata(audit: Audit) -> str:
    p_values = audit.groups["controlled_p_value"].to_pylist()
    names = [audit._outcomes.groups.label(group) for group, p in enumerate(p_values) if p is not None and p < ALPHA]
    return listing(names, _MAX_GROUP_NAMES) if names else ""


def drift_finding(check: Check) -> str:
    if check.ok:
        return "The drift check passes: nothing has moved past its threshold by more than sampling noise."
    sentences = ["The drift check fails.", *check.problems[:_MAX_PROBLEMS]]
    if len(check.problems) > _MAX_PROBLEMS:
        sentences.append(f"{len(check.problems) - _MAX_PROBLEMS:,} more are listed under Drift.")
    return " ".join(sentences)


def _percentage_points(share: float) -> str:
    return f"{100 * share:.1f} percentage points"


def _groups_with(audit: Audit, verdict: str) -> str:
    groups = audit._outcomes.groups
    names = [groups.label(group) for group, given in enumerate(group_verdicts(audit)) if given == verdict]
    return listing(names, _MAX_GROUP_NAMES)
