"""The scoring query: one row out for each row in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from fairsql._counting.rows import GROUP
from fairsql._engines.outputs import signature
from fairsql._model import options as declare
from fairsql._model.columns import TIME_KINDS, Column
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.options import names_in
from fairsql._model.rule import POINTS_PER_NAT, STEPS_PER_POINT, Rule
from fairsql._scorecards.scaled import score_line
from fairsql._scores import points_query as p
from fairsql._scores.points_query import SCORE
from fairsql._scoring import statuses
from fairsql._scoring.knockouts import reasons_after_knockouts
from fairsql._scoring.output import MAX_LOG_ODDS, OutputOptions, spelled_label
from fairsql._scoring.reasons import ranked_reasons
from fairsql._sql import names
from fairsql._sql import syntax as s
from fairsql._sql.dialects import Dialect, dialect_named
from fairsql._sql.query import pretty_sql
from fairsql._sql.stages import Stage, Stages, qualifier, select_in_stages
from fairsql._sql.syntax import RESERVED_PREFIX, Expr, Select
from fairsql._sql.values import ValueExpressions
from fairsql._tables.source import Source
from fairsql._tables.unopened import unopened

CUTOFF = "_fs_cutoff"
DECISION = "_fs_decision"
IN_NO_BIN = "_fs_unseen"
STATUS = "_fs_status"
KNOCKED_OUT = "_fs_knocked_out"
LOG_ODDS = "_fs_log_odds"


@dataclass(frozen=True)
class DialectOptions(declare.Options):
    dialect: str = declare.option(
        "duckdb", "NAME", "The SQL dialect: duckdb (the default), postgres, spark, sqlite, mysql, snowflake and more."
    )
    fold_names: bool = declare.switch(
        "Use this for a table that was created without quotes on Snowflake, which holds such names in upper case."
    )


def sql_text(fitted: Fitted, table: object, options: DialectOptions, output: OutputOptions) -> str:
    """Write the scoring query as text. There is no connection, so the table's name and columns are not checked."""
    dialect = dialect_named(options.dialect)
    source = unopened(table, dialect)
    keep = None if output.keep is None else list(names_in("keep", output.keep))
    output.require_no_clash(fitted, keep or [])
    if reserved := [name for name in keep or [] if name.lower().startswith(RESERVED_PREFIX)]:
        raise FairSQLError(
            f"keep= names {reserved[0]!r}, and {RESERVED_PREFIX!r} starts fairsql's own names. Rename it."
        )
    query = scoring_query(ValueExpressions(dialect, source), source.relation, fitted, keep, output)
    if options.fold_names:
        query = names.folded(dialect, query)
    sql = names.with_remarks(dialect, query, pretty_sql(dialect, query))
    return f"-- {signature(fitted.rule.id, fitted.settings.method)}\n{sql}"


def query_for(source: Source, fitted: Fitted, output: OutputOptions) -> Select:
    """Return the scoring query for a table that is open."""
    return scoring_query(source.values, source.relation, fitted, output.carried(fitted, source), output)


def scoring_query(
    values: ValueExpressions, source: Expr, fitted: Fitted, keep: Sequence[str] | None, output: OutputOptions
) -> Select:
    """Select the source's columns in `keep`, or all of them for None, and then the columns that scoring adds."""
    output.require_facts(fitted)
    stages, added = _stages_and_outputs(replace(values, qualifier=qualifier(values.dialect)), fitted, output)
    outputs = {output.prefix + name: value for name, value in zip(output.added(fitted), added, strict=True)}
    return select_in_stages(values.dialect, source, stages, outputs, keep)


def decisions(source: Source, fitted: Fitted, keep: Sequence[Column]) -> tuple[Source, Column]:
    """Return a source of the columns in `keep` and the model's decision, and the column of that decision.

    The source also has the margin by which rows are ranked, in which a knocked-out row is below all others.
    """
    columns = tuple(dict.fromkeys(keep))
    prefix = "fair_"
    while any(column.name.lower().startswith(prefix) for column in columns):
        prefix += "_"
    names = list(dict.fromkeys(column.name for column in columns))
    query = scoring_query(source.values, source.relation, fitted, names, OutputOptions(prefix=prefix))
    decision = Column(f"{prefix}decision", "boolean")
    if fitted.rule.knockouts:
        is_knocked_out = s.eq(s.column(f"{prefix}status"), s.string("knocked_out"))
        margin = s.case([(is_knocked_out, source.values.dialect.exact_double(-math.inf))], s.column(f"{prefix}margin"))
        query = s.select({f"{prefix}margin": margin}, query, carry=[*map(s.column, [*names, decision.name])])
    return replace(source, relation=query, columns=(*columns, decision)), decision


def _stages_and_outputs(values: ValueExpressions, fitted: Fitted, output: OutputOptions) -> tuple[Stages, list[Expr]]:
    """Return the stages of helper columns, and the added columns that are built on them."""
    rule = fitted.rule
    dialect = values.dialect
    stages, values = _stages_to_the_decision(values, fitted, output.withheld)

    decision = s.column(DECISION)
    if output.withheld:
        is_withheld = s.is_in(s.column(STATUS), map(s.string, output.withheld))
        decision = s.case([(s.negate(is_withheld), decision)])
    score = dialect.as_double(s.column(SCORE))
    margin = s.sub(score, s.column(CUTOFF))
    added = [
        margin if rule.score else s.div(margin, POINTS_PER_NAT),
        dialect.as_boolean(decision),
        _prediction(values, fitted, decision),
        s.column(STATUS),
    ]

    wording = output.wording(fitted)
    if output.reasons and rule.features:
        is_scored = s.negate(s.is_null(s.column(CUTOFF)))
        ranking, reasons = ranked_reasons(values, fitted, wording, output.reasons, is_scored)
        stages |= {f"_fs_ranked_{i}": stage for i, stage in enumerate(ranking)}
    else:
        reasons = [dialect.as_text(s.node(None))] * output.reasons
    if reasons and rule.knockouts:
        stages["_fs_worded"], reasons = reasons_after_knockouts(values, output.knockout_wording(fitted), reasons)
    added += reasons

    if output.probability or output.scale is not None:
        lines = [_line(dialect, odds.intercept, odds.slope / POINTS_PER_NAT, score) for odds in fitted.odds]
        stages["_fs_decided"][LOG_ODDS] = _by_card(rule, lines)
    if output.probability:
        added.append(_probability(dialect, s.column(LOG_ODDS)))
    if output.scale is not None:
        added.append(_line(dialect, *score_line(output.scale), s.column(LOG_ODDS)))
    if output.model_id:
        added.append(s.cast(s.string(rule.id), "TEXT"))
    if output.points:
        added += _shown_points(values, rule)
    return stages, added


def _shown_points(values: ValueExpressions, rule: Rule) -> list[Expr]:
    """The total and each feature's points, in the card's unit. All are NULL for a row that has no card."""
    stored = [s.column(SCORE)]
    for feature, bins in enumerate(rule.features):
        in_a_bin = p.feature_points(values, bins, [card.points[feature] for card in rule.cards])
        stored.append(s.coalesce(in_a_bin, rule.unseen_points[feature]))
    if not rule.blind:
        stored = [s.case([(s.negate(s.is_null(s.column(CUTOFF))), points)]) for points in stored]
    if rule.own_unit:
        return [s.div(values.dialect.as_double(points), STEPS_PER_POINT) for points in stored]
    return [s.cast(points, "BIGINT") for points in stored]


def _stages_to_the_decision(
    values: ValueExpressions, fitted: Fitted, withheld: Sequence[str]
) -> tuple[Stages, ValueExpressions]:
    """Return the stages that read a row, add up its score and decide, and the `values` that later stages must use."""
    rule = fitted.rule
    stages: Stages = {}
    read, values = _read_once(values, rule)
    if not rule.blind:
        read[GROUP] = values.group(rule.groups)
    if read:
        stages["_fs_read"] = read

    cutoffs = [card.cut for card in rule.cards]
    summed = {CUTOFF: _by_card(rule, [values.dialect.double(cut.cutoff) for cut in cutoffs])}
    if rule.score:
        summed[SCORE] = _outside_score(values, rule, rule.score)
    else:
        stages["_fs_pointed"], points, in_no_bin = _points(values, rule)
        if any(card.offset for card in rule.cards):
            points = s.add(points, p.per_group([card.offset for card in rule.cards]))
        if rule.base_points:
            points = s.add(points, rule.base_points)
        summed[IN_NO_BIN] = in_no_bin
        summed[SCORE] = points
    if rule.knockouts:
        summed[KNOCKED_OUT] = values.is_knocked_out(rule.knockouts)
    stages["_fs_summed"] = summed

    tie_hash = values.tie_hash(rule.tie_break) if rule.tie_break else None
    decision = p.is_selected(s.column(CUTOFF), cutoffs, tie_hash)
    if rule.knockouts:
        decision = s.all_of(s.negate(s.column(KNOCKED_OUT)), decision)  # false even where the score is NULL
    stages["_fs_decided"] = {
        DECISION: decision,
        STATUS: _status(values, fitted, withheld),
    }
    return stages, values


def _outside_score(values: ValueExpressions, rule: Rule, column: Column) -> Expr:
    """Another model's score, with higher as better. An alias of a cutoff is read as that cutoff."""
    value = (values.negating(column) if rule.lower_is_better else values).value(column)
    score = p.outside_score(values, value)
    double = values.dialect.exact_double
    on_a_cutoff = [(s.eq(value, double(alias)), double(cutoff)) for alias, cutoff in rule.score_aliases]
    return s.case(on_a_cutoff, score) if on_a_cutoff else score


def _by_card(rule: Rule, outputs: Sequence[Expr]) -> Expr:
    # Picking by group even from a single card leaves an unknown group with NULL.
    return outputs[0] if rule.blind else s.pick(s.column(GROUP), outputs)


def _line(dialect: Dialect, start: float, rise: float, value: Expr) -> Expr:
    return s.add(dialect.exact_double(start), s.mul(dialect.exact_double(rise), value))


def _probability(dialect: Dialect, log_odds: Expr) -> Expr:
    # Not LEAST and GREATEST, which skip a NULL on some engines.
    low = dialect.exact_double(-MAX_LOG_ODDS)
    high = dialect.exact_double(MAX_LOG_ODDS)
    bounded = s.case([(s.lt(log_odds, low), low), (s.gt(log_odds, high), high)], log_odds)
    return s.div(dialect.exact_double(1), s.add(1, s.call("exp", s.sub(0, bounded))))


def _read_once(values: ValueExpressions, rule: Rule) -> tuple[Stage, ValueExpressions]:
    """Return a stage that reads the features whose expressions are long, and a `ValueExpressions` that refers to it."""
    kinds = set(TIME_KINDS)
    if values.dialect.reads_numbers_once:
        kinds |= {"boolean", "integer", "number"}
    helpers = {
        bins.column: f"_fs_value_{i + 1}"
        for i, bins in enumerate(rule.features)
        if bins.column.kind in kinds and bins.column not in rule.groups.columns and not values.dictionary_coded
    }
    stage = {name: values.value(column) for column, name in helpers.items()}
    return stage, replace(values, already_read={column: s.column(name) for column, name in helpers.items()})


def _points(values: ValueExpressions, rule: Rule) -> tuple[Stage, Expr, Expr]:
    """Return a stage of helper columns, the sum of points built on it, and whether any value is in no bin."""
    cards = [card.points for card in rule.cards[: 1 if rule.own_unit else None]]
    quick = p.quick_points(values, rule.features, cards) if values.dictionary_coded else None
    if quick is not None:
        # The quick sum is NULL for a row with an unusual value, and only such a row takes the slow one.
        quick_sum = s.column("_fs_usual")
        plain = values.without_dictionary()
        in_no_bin = s.any_of(*(s.is_null(plain.lookup(bins)) for bins in rule.features))
        if rule.own_unit:
            by_feature = zip(map(plain.lookup, rule.features, cards[0]), rule.unseen_points, strict=True)
            slow_sum = s.add(*(s.coalesce(points, unseen) for points, unseen in by_feature))
        else:
            slow_sum = p.total_points(plain, rule.features, cards)
        total = s.coalesce(quick_sum, slow_sum)
        return {quick_sum.name: quick}, total, s.case([(s.is_null(quick_sum), in_no_bin)])
    helpers = [s.column(f"_fs_points_{i + 1}") for i in range(len(rule.features))]
    # Text that is written without a connection is for people to read, so it spells each group's points out.
    if values.source and values.source.columns and (packed := p.PackedCards.of(values, cards)):
        terms = packed.terms(rule.features, values.lookup)
        total = packed.total_with_unseen(helpers)
    else:
        terms = [p.feature_points(values, bins, [card[i] for card in cards]) for i, bins in enumerate(rule.features)]
        total = s.add(*map(s.coalesce, helpers, rule.unseen_points))
    stage = {helper.name: term for helper, term in zip(helpers, terms, strict=True)}
    return stage, total, s.any_of(*map(s.is_null, helpers))


def _prediction(values: ValueExpressions, fitted: Fitted, decision: Expr) -> Expr:
    """The label that the decision stands for, or the decision itself if the model read no label."""
    target = fitted.target
    if target is None:
        return decision

    def label(favorable: bool) -> Expr:
        spelled = spelled_label(target, favorable)
        if isinstance(spelled, bool):
            return exp.Boolean(this=spelled)
        if isinstance(spelled, float):
            return values.dialect.exact_double(spelled)
        return s.node(spelled) if isinstance(spelled, int) else values.dialect.text(spelled)

    return s.case([(decision, label(True)), (s.negate(decision), label(False))])


def _status(values: ValueExpressions, fitted: Fitted, withheld: Sequence[str]) -> Expr:
    rule = fitted.rule
    pooled = [group for group, card in enumerate(rule.cards) if card.pooled]
    unseen = [values.is_unclear(column) for column in rule.knockouts if column.kind == "text"]
    if rule.features:
        unseen.insert(0, statuses.unseen_value(values, fitted, s.column(IN_NO_BIN)))
    conditions = {
        "knocked_out": s.column(KNOCKED_OUT) if rule.knockouts else None,
        "unknown_group": None if rule.blind else s.is_null(s.column(GROUP)),
        "missing_score": s.is_null(s.column(SCORE)) if rule.score else None,
        "mostly_missing": statuses.mostly_missing(values, fitted, s.column(IN_NO_BIN)),
        "out_of_range": statuses.out_of_range(values, fitted),
        "pooled_group": s.is_in(s.column(GROUP), pooled) if pooled else None,
        "unseen_value": s.any_of(*unseen) if unseen else None,
    }
    possible = [status for status in statuses.in_order(withheld) if conditions[status] is not None]
    return s.case([(conditions[status], s.string(status)) for status in possible], s.string("ok"))
