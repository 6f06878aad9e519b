"""Publish a model's decisions: as a view, or as a batch of rows that has passed its gates."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from fairsql._audit import gates
from fairsql._audit.favorable import FavorableValues
from fairsql._audit.gates import Gates
from fairsql._audit.inferred import with_inferred
from fairsql._audit.model_audit import model_weight
from fairsql._audit.notes import undecided_text
from fairsql._audit.outcomes import CountedDecisions, Outcomes
from fairsql._audit.statistics import wilson
from fairsql._counting.crosstab import MAX_COMBINATIONS, Crosstab, crosstab
from fairsql._engines import publisher_for
from fairsql._engines.downloads import downloaded
from fairsql._engines.outputs import Destination, Replaced, signature
from fairsql._engines.publisher import Publisher
from fairsql._model import options as declare
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, GateError, listing, suggestion
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, texts, warning
from fairsql._model.options import Names, names_in
from fairsql._model.roles import Groups
from fairsql._roles.groups import Scope
from fairsql._scoring.batch_warnings import batch_warnings
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.query import query_for
from fairsql._sql.syntax import Select
from fairsql._sql.tables import Table, is_file
from fairsql._tables.source import Source

_FEW_ROWS = 10  # a re-run may lose this many without a warning, however small it is


@dataclass(frozen=True)
class ViewOptions(OutputOptions):
    replace: bool = declare.switch("Replace an existing view of the same name.")


@dataclass(frozen=True)
class WriteOptions(declare.Options):
    if_exists: str = declare.option(
        "fail", "ACTION", "What to do if the output exists: fail (the default), replace, or for a table append."
    )
    replace_by: Names | None = declare.columns(
        "With if_exists='append', first remove the old rows whose values of these columns occur in the batch."
    )


@dataclass(frozen=True)
class BatchOptions(WriteOptions, OutputOptions, Gates):
    pass


@dataclass(frozen=True)
class WrittenBatch:
    """What was counted in a batch of scores."""

    model: str  # its id
    into: str
    statuses: dict[str, int]  # rows, commonest first
    unscored: int
    outcomes: Outcomes  # one group of no columns, if the table lacks the sensitive ones
    weight: str | None  # the weight column, which applies to `outcomes` only
    notes: tuple[Note, ...] = ()
    replaced: int = 0  # the old rows that `replace_by` removed
    problems: tuple[str, ...] = ()  # why a gate refused the batch, in which case nothing was written
    inferred_names: tuple[str, ...] = ()  # the model's inferred attributes
    with_estimates: Outcomes | None = None  # `outcomes` beside those attributes, if a gate needed them

    @property
    def gap(self) -> float | None:
        """The widest gap by any of the model's attributes, or None unless all were measured."""
        if self.with_estimates is None:
            return None if self.inferred_names else self.outcomes.comparison.gap
        gaps = [each.comparison.gap for each in self.with_estimates.attributes or [self.with_estimates]]
        return None if None in gaps else max(gap or 0 for gap in gaps)

    @property
    def rows(self) -> int:
        return sum(self.statuses.values())


def create_view(source: Source, name: str, fitted: Fitted, options: ViewOptions) -> None:
    if not isinstance(name, str) or is_file(name):
        raise FairSQLError(f"A view needs a name, and {name!r} is not one. To write a file, use write_scores.")
    publisher = publisher_for(source.reader)
    source = source.beside(publisher.source_for_view(source, name))
    comment = signature(fitted.rule.id, fitted.settings.method)
    publisher.create_view(name, source, query_for(source, fitted, options), comment, replace=options.replace)


def write_scores(source: Source, name: str, fitted: Fitted, options: BatchOptions) -> WrittenBatch:
    """Score the rows into a staging table, count them there, and publish them only if they pass the gates."""
    kept = options.carried(fitted, source)
    sensitive = sensitive_in(source, fitted)
    written_columns = [*kept, *(options.prefix + added for added in options.added(fitted))]
    replace_by = replace_by_columns(options, written_columns, "It must be in the table, and in keep= if that is given.")
    model_column = f"{options.prefix}model" if options.model_id else None
    into = Destination(name, options.if_exists, fitted.rule.id, fitted.settings.method, replace_by, model_column)
    # Probabilities are read only for a gate, so that bad ones never keep a batch from being scored.
    inferred = [] if options.max_gap is None else [estimate.attribute for estimate in fitted.estimates]
    probabilities = [source.usable_column(name, "max_gap=") for attribute in inferred for name in attribute.names]
    needs_recorded = fitted.rule.groups.columns or not inferred
    if options.max_gap is not None and not (fitted.rule.groups.columns or inferred):
        raise FairSQLError("max_gap= compares groups, and this model was fitted with none. Drop max_gap=.")
    if options.max_gap is not None and needs_recorded and not sensitive:
        raise FairSQLError(
            f"max_gap= compares groups, so {source.name!r} needs {listing(fitted.rule.groups.names)}, "
            "although this model scores without. Add it, or drop max_gap=."
        )
    weight, _ = model_weight(source, fitted)
    # The gates need the groups and the weight, so those are staged even where they are not published.
    gate_columns = [*sensitive, *probabilities, *([weight] if weight else [])]
    hidden = [column.name for column in gate_columns if column.name not in kept]
    query = query_for(source, fitted, replace(options, keep=[*kept, *hidden]))

    with _staged(source, into, query, hidden) as (publisher, written_rows):
        decision = Column(f"{options.prefix}decision", "boolean")
        status = Column(f"{options.prefix}status", "text")
        read = [source.column(column.name, "the batch") for column in gate_columns]
        staged = replace(
            source, reader=publisher.reader, relation=written_rows.relation, columns=(*read, decision, status)
        )
        counted = crosstab(staged, [*sensitive, decision, status], None)
        weighted = crosstab(staged, [*sensitive, decision], weight) if weight else counted
        statuses = Counter[str]()
        for value, rows in zip(counted.cells[status], counted.rows.tolist(), strict=True):
            statuses[str(value)] += rows
        written = WrittenBatch(
            model=fitted.rule.id,
            into=into.name,
            statuses=dict(sorted(statuses.items(), key=lambda item: (-item[1], item[0]))),
            unscored=int(counted.where([value is None for value in counted.cells[decision]]).rows.sum()),
            outcomes=_outcomes(weighted, sensitive, decision, fitted),
            weight=weight.name if weight else None,
            inferred_names=tuple(estimate.attribute.name for estimate in fitted.estimates),
        )
        if inferred and written.rows:
            answers = CountedDecisions(weighted, FavorableValues.of_boolean(decision), None)
            written = replace(written, with_estimates=with_inferred(written.outcomes, inferred, answers))
        notes = (
            *_undecided_warning(written.outcomes),
            *batch_warnings(source, fitted, written.statuses, options.withheld),
        )
        if failures := [*_gap_failures(written, options), *_unscored_failure(written, options.max_unscored)]:
            # What looked odd is often the cause, and an error is all that the caller gets.
            causes = texts((note for note in notes if note.kind != "undecided"), warnings=True)
            error = GateError(f"Nothing was written to {into.name!r}. {' '.join([*failures, *causes])}")
            error._batch = replace(written, notes=notes, problems=tuple(failures))
            raise error
    left_behind = [warning("publishing", text) for text in publisher.warnings]
    replacement = _replacement_notes(publisher.replaced, written)
    notes = (*notes, *_unproven_gap_note(written, options), *replacement, *left_behind)
    return replace(written, notes=notes, replaced=publisher.replaced.rows)


@contextmanager
def _staged(source: Source, into: Destination, query: Select, hidden: list[str]) -> Iterator[tuple[Publisher, Table]]:
    """Like `Publisher.stage`, but it also yields the publisher, which is a local one for a server's rows in a file."""
    publisher = publisher_for(source.reader)
    if publisher.streams and is_file(into.name):
        with (
            downloaded(publisher, query, into) as (local, table, rows),
            local.stage(into, table, rows, hidden) as staged,
        ):
            yield local, staged
    else:
        with publisher.stage(into, source, query, hidden) as staged:
            yield publisher, staged


def _replacement_notes(replaced: Replaced, written: WrittenBatch) -> list[Note]:
    """Warn if `replace_by` removed far more rows than were written, or another model's decisions."""
    notes = []
    removed = f"replace_by= removed {replaced.rows:,} rows of {written.into!r}"
    if is_far_fewer(written.rows, replaced.rows):
        text = (
            f"{removed}, and only {written.rows:,} were written. If the batch was incomplete, score it again in full; "
            "to replace single rows, name their key."
        )
        notes.append(warning("replaced", text))
    by_others = {model: rows for model, rows in replaced.rows_by_model.items() if model not in (None, written.model)}
    others_in_table = [model for model in replaced.table_models if model != written.model]
    consequence = "If those decisions were acted on, score the rows again with that model to restore the record."
    if by_others:
        text = f"{removed}, of which {sum(by_others.values()):,} were decided by another model, {listing(by_others)}."
        notes.append(warning("replaced", f"{text} {consequence}"))
    elif None in replaced.rows_by_model and others_in_table:
        if written.model in replaced.table_models:
            text = f"{removed}. Some may have been decided by {listing(others_in_table)}; model_id=True would tell."
            notes.append(Note("replaced", text))
        else:
            text = f"{removed}, which were decided by another model: its comment names {listing(others_in_table)}."
            notes.append(warning("replaced", f"{text} {consequence}"))
    return notes


def is_far_fewer(new_rows: float, old_rows: float) -> bool:
    """Whether a re-run has so few rows that it is probably a part of what it replaces."""
    return old_rows > max(2 * new_rows, new_rows + _FEW_ROWS)


def replace_by_columns(options: WriteOptions, written: list[str], advice: str) -> tuple[str, ...]:
    """The columns that `replace_by=` names, as the `written` ones spell them. `advice` is for a name that is absent."""
    spelled = {name.lower(): name for name in written} | {name: name for name in written}
    names = names_in("replace_by", options.replace_by)
    if options.replace_by is not None and not names:
        raise FairSQLError("replace_by= is empty. Name the columns that tell one batch from another, such as its date.")
    for name in names:
        if name.lower() not in spelled:
            hint = suggestion(name, written) or f" {advice}"
            raise FairSQLError(f"replace_by= names {name!r}, which is not among the columns written.{hint}")
    return tuple(dict.fromkeys(spelled.get(name) or spelled[name.lower()] for name in names))


def sensitive_in(source: Source, fitted: Fitted) -> list[Column]:
    """The model's sensitive columns in this table, with their bands. The list is empty if the table lacks any."""
    columns = []
    for trained in fitted.rule.groups.columns:
        column = source.find(trained.name)
        if column is None or column.kind == "other":
            return []
        column = source.usable_column(column.name, "the groups")
        as_trained = trained.bands and column.family == trained.family
        columns.append(Column(column.name, trained.kind, trained.bands) if as_trained else column)
    return columns


def _outcomes(counted: Crosstab, sensitive: list[Column], decision: Column, fitted: Fitted) -> Outcomes:
    groups = counted.groups(sensitive, MAX_COMBINATIONS) if sensitive else Groups((), ((),))
    outcomes = Outcomes.of(counted, groups, counted.yes_no_codes(decision, 1.0), counted.yes_no_codes(None, None))
    return replace(outcomes, scope=Scope.of(groups, fitted.settings.unknown))


def _undecided_warning(outcomes: Outcomes) -> list[Note]:
    groups = outcomes.comparison.undecided
    if not (groups and outcomes.groups.columns):
        return []
    said = undecided_text(outcomes.groups, outcomes.counts, groups)
    return [warning("undecided", f"{said} The selection rates and the gap leave those rows out.")]


def _gap_failures(written: WrittenBatch, options: BatchOptions) -> list[str]:
    if options.max_gap is None:
        return []
    limits = {"max_gap": options.max_gap}
    if options.max_unscored is not None and written.rows:
        # `_unscored_failure` judges that limit, by rows and not weights. Here it only excuses the undecided rows.
        limits["max_unscored"] = 1
    failures = gates.failures(written.with_estimates or written.outcomes, limits, options.gate)
    columns = written.outcomes.groups.names
    if options.gate == "interval" and len(columns) > 1 and not failures:
        # The combinations have wide intervals, which can hide a gap that is plain in one column alone.
        for position, column in enumerate(columns):
            marginal = written.outcomes.marginal(position)
            if marginal.comparison.gap is not None:  # a small batch may have only one value of a column
                failures += gates.failures(marginal, limits, options.gate, where=f" by {column}")
    too_wide = failures and (written.gap or 0) > options.max_gap
    return [*failures, "If the population has changed, recalibrate."] if too_wide else failures


def _unproven_gap_note(written: WrittenBatch, options: BatchOptions) -> list[Note]:
    """Say so if a batch passed only because its interval reaches back to the limit."""
    if options.gate != "interval" or not _gap_failures(written, replace(options, gate="point")):
        return []
    text = (
        f"The parity gap is over max_gap={options.max_gap}, and passed only because chance could explain that. "
        "This does not show that the rates are equal, so audit several batches together."
    )
    return [Note("unproven_gap", text)]


def _unscored_failure(written: WrittenBatch, limit: float | None) -> list[str]:
    if limit is None:
        return []
    if not written.rows:
        return [f"There are no rows, so the unscored share is undefined and cannot pass max_unscored={limit}."]
    if written.unscored / written.rows <= limit:
        return []
    low, high = wilson((np.array(written.unscored), np.array(written.rows)))
    statuses = ", ".join(f"{rows:,} {status}" for status, rows in written.statuses.items())
    return [
        f"{written.unscored:,} of {written.rows:,} rows have no decision, a share of "
        f"{written.unscored / written.rows:.4g}, over max_unscored={limit} "
        f"(95% interval {low:.3f} to {high:.3f}; {statuses})."
    ]
