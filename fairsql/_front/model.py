"""`Model`: what a fitted model tells, and what can be done with it."""

from __future__ import annotations  # so that help() shows short names of types

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import msgspec
import pyarrow as pa

from fairsql._audit.model_audit import audit_model
from fairsql._audit.options import GroupOptions, SliceOptions
from fairsql._drift.changes import Thresholds
from fairsql._drift.counts import count_batch
from fairsql._front.docstrings import documented
from fairsql._front.feedback import warn
from fairsql._front.opening import open_for, open_to_score
from fairsql._front.report.page import Page, notebook_charts, write_page
from fairsql._front.results import tables
from fairsql._front.results.audit import Audit
from fairsql._front.results.batch import Batch
from fairsql._front.results.check import Check
from fairsql._front.results.diff import Diff
from fairsql._front.results.scorecard import save_scorecard, scorecard_table
from fairsql._front.summaries.check import check_warnings
from fairsql._front.summaries.display import Block, Displayed
from fairsql._front.summaries.model import model_blocks
from fairsql._jobs import publish, storage
from fairsql._jobs.diff import count_changes, reading_both
from fairsql._jobs.methods import FitOptions, require_known
from fairsql._jobs.recalibrate import recalibrate
from fairsql._jobs.refit_options import options_of
from fairsql._jobs.review import review
from fairsql._model.columns import Native
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.format import document
from fairsql._model.options import Names
from fairsql._roles.bins_option import BinsArgument
from fairsql._roles.probabilities import InferredArgument
from fairsql._scorecards.scaled import Scale
from fairsql._scoring.decider import Decider
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.query import DialectOptions, query_for, sql_text
from fairsql._scoring.wording import Labels
from fairsql._tables.source import PathArgument, Source, TableArgument, table_text


class Model(Displayed):
    """A scorecard and its cutoffs. Print it for a summary.

    Get one from `fit`, `calibrate`, `Model.load` or a `Registry`. It is immutable, holds no connection and compares
    by value.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> model = fairsql.fit(con, "adult", target="income", features=["age", "education", "occupation"])
    """

    __module__ = "fairsql"
    _fitted: Fitted

    def __init__(self, fitted: Fitted) -> None:
        if not isinstance(fitted, Fitted):
            raise FairSQLError("A Model comes from fit, calibrate, Model.load or a Registry, not from Model(...).")
        require_known(fitted.settings)
        object.__setattr__(self, "_fitted", fitted)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Model is immutable. Fit or recalibrate to get another.")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[object, ...]:
        # As its JSON, so that a pickle does not depend on private classes.
        return Model._from_json, (document.encode(self._fitted, readable=False),)

    @classmethod
    def _from_json(cls, text: str) -> Model:
        return cls(document.decode(text.encode(), "The pickled model"))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        # The same rows give an equal model under any table name, from any file, and however its options are spelled.
        return self._fitted == msgspec.structs.replace(
            other._fitted, source=self._fitted.source, habits=self._fitted.habits, options=self._fitted.options
        )

    def __hash__(self) -> int:
        return hash(self.id)

    def _blocks(self) -> list[Block]:
        return model_blocks(self._fitted, self.groups)

    def _chart(self) -> str:
        from fairsql._front.report.scorecard import scorecard_section

        return notebook_charts([scorecard_section(self._fitted)])

    @cached_property
    def id(self) -> str:
        """A hash of everything that affects decisions, and of nothing else.

        >>> print("Decided by model", model.id)
        Decided by model ...
        """
        return self._fitted.rule.id

    @property
    def method(self) -> str:
        """The `method` that it was fitted with, "given" for a given scorecard, or "calibrate".

        >>> model.method
        'affnb'
        """
        return self._fitted.settings.method

    @property
    def target(self) -> str | None:
        """The label column, or `None` for a model that read no labels.

        >>> model.target
        'income'
        """
        return self._fitted.target.column.name if self._fitted.target else None

    @property
    def favorable(self) -> Native:
        """The favorable label, in the target column's own type.

        >>> model.favorable
        '>50K'
        """
        target = self._fitted.target
        return target.column.native(target.favorable) if target else None

    @property
    def sensitive(self) -> tuple[str, ...]:
        """The names of the columns that define the groups, and then of any inferred attributes.

        >>> model.sensitive
        ('sex',)
        """
        return (*self._fitted.rule.groups.names, *(estimate.attribute.name for estimate in self._fitted.estimates))

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the columns that earn points. A calibrated model has none.

        >>> model.features
        ('age', 'education', 'occupation')
        """
        return tuple(bins.column.name for bins in self._fitted.rule.features)

    @property
    def options(self) -> dict[str, Any]:
        """The options that it was fitted with, and the roles that were inferred. Pass them to `fit` to refit it.

        A calibrated or recalibrated model gives those of its first call. A model from an earlier release gives what it
        stored, with a warning that says what it lacks.

        >>> fairsql.fit(con, "adult", **model.options).id == model.id
        True
        """
        options, notes = options_of(self._fitted)
        warn(notes)
        return options

    @cached_property
    def scorecard(self) -> pa.Table:
        """A table of the points and the training rows of each group, feature and bin.

        A model with one card lists each bin once, with NULL in the sensitive columns. `labelled`, `favorable_rate`, the
        weight of evidence `woe` and the information value `iv` are of the labelled rows of all groups together.
        `reason` has a given card's words for the bin, and `start_points` a blind card's points before it was balanced.

        >>> model.scorecard.column_names[:7]
        ['sex', 'feature', 'bin', 'points', 'rows', 'labelled', 'favorable_rate']
        """
        return scorecard_table(self._fitted)

    @cached_property
    def groups(self) -> pa.Table:
        """A table with a row for each group, on the rows that set the cutoffs.

        `base_rate` is the favorable share of the labels, and `q` the prior that the cutoff stands for. A group is
        `pooled` if it was too small for its own cutoff.

        >>> model.groups.column_names
        ['sex', 'rows', 'base_rate', 'selection_rate', 'cutoff', 'q', 'pooled', 'labelled']
        """
        return tables.model_groups(self._fitted)

    @cached_property
    def drivers(self) -> pa.Table:
        """A table of the features that drive the gap in mean points between the `highest` and the `lowest` group.

        `gap` is a feature's contribution in points, `share` its share of the whole gap, and `reveals` how much of the
        group the feature alone reveals. All are measured on the training rows.

        >>> model.drivers.column_names
        ['sensitive', 'highest', 'lowest', 'feature', 'gap', 'share', 'reveals']
        """
        return tables.model_drivers(self._fitted)

    @documented(DialectOptions, OutputOptions, table="The name of the table that the query reads, or a fairsql.Query.")
    def sql(
        self,
        table: TableArgument,
        *,
        dialect: str = "duckdb",
        fold_names: bool = False,
        keep: Names | None = None,
        prefix: str = "fair_",
        reasons: int = 0,
        reason_labels: Labels | None = None,
        probability: bool = False,
        scale: Scale | None = None,
        undecided: Names | None = None,
        model_id: bool = False,
        points: bool = False,
    ) -> str:
        """Return the scoring `SELECT` as text, for any of the supported dialects.

        There is no connection, so the table's columns are not checked, and a clash with an output name is caught only
        in an explicit `keep`. Names are matched exactly.

        Example:
            >>> query = model.sql("adult", keep="age")
            >>> con.sql(query).columns
            ['age', 'fair_margin', 'fair_decision', 'fair_prediction', 'fair_status']
        """
        return sql_text(self._fitted, table, DialectOptions.among(locals()), OutputOptions.among(locals()))

    @documented(OutputOptions)
    def predict(
        self,
        con: Any,
        table: TableArgument,
        *,
        keep: Names | None = None,
        prefix: str = "fair_",
        reasons: int = 0,
        reason_labels: Labels | None = None,
        probability: bool = False,
        scale: Scale | None = None,
        undecided: Names | None = None,
        model_id: bool = False,
        points: bool = False,
    ) -> Any:
        """Return the rows and their decisions as the engine's own lazy result: a relation, a cursor or a DataFrame.

        Example:
            >>> scored = model.predict(con, "adult", keep="age", reasons=1)
            >>> scored.columns
            ['age', 'fair_margin', 'fair_decision', 'fair_prediction', 'fair_status', 'fair_reason_1']
        """
        output = OutputOptions.among(locals())
        with open_to_score(self._fitted, con, table) as source:
            return source.reader.lazy(query_for(source, self._fitted, output))

    @documented(
        OutputOptions,
        row="A value for every column that the model reads, with None for NULL.",
        keep="The fields of the row to copy into the result; by default none.",
    )
    def decide(
        self,
        row: Mapping[str, Any],
        *,
        keep: Names | None = None,
        prefix: str = "fair_",
        reasons: int = 0,
        reason_labels: Labels | None = None,
        probability: bool = False,
        scale: Scale | None = None,
        undecided: Names | None = None,
        model_id: bool = False,
        points: bool = False,
    ) -> dict[str, Any]:
        """Decide one row without a connection, and return the columns that a view would add to it.

        Example:
            >>> row = {"sex": "Female", "age": 45, "education": "Masters", "occupation": "Exec-managerial"}
            >>> model.decide(row)["fair_decision"]
            True
        """
        options = {name: value for name, value in locals().items() if name not in ("self", "row")}
        return self._decider.decide(row, OutputOptions(**options))

    @cached_property
    def _decider(self) -> Decider:
        return Decider(self._fitted)

    @documented(publish.ViewOptions, name="The name of the view.")
    def create_view(
        self,
        con: Any,
        table: TableArgument,
        name: str,
        *,
        replace: bool = False,
        keep: Names | None = None,
        prefix: str = "fair_",
        reasons: int = 0,
        reason_labels: Labels | None = None,
        probability: bool = False,
        scale: Scale | None = None,
        undecided: Names | None = None,
        model_id: bool = False,
        points: bool = False,
    ) -> None:
        """Create a view of the table's rows and their decisions, in plain SQL that any client can query.

        Replacing is atomic. A view that would break in another process is refused.

        Example:
            >>> model.create_view(con, "adult", "decisions")
            >>> con.sql("SELECT count(fair_decision) FROM decisions").fetchall()
            [(48842,)]
        """
        options = publish.ViewOptions.among(locals())
        with open_to_score(self._fitted, con, table) as source:
            publish.create_view(source, name, self._fitted, options)

    @documented(publish.BatchOptions, into="The name of a table, or the path of a .parquet, .csv or .xlsx file.")
    def write_scores(
        self,
        con: Any,
        table: TableArgument,
        into: PathArgument,
        *,
        if_exists: str = "fail",
        replace_by: Names | None = None,
        max_gap: float | None = None,
        max_unscored: float | None = None,
        gate: str = "point",
        keep: Names | None = None,
        prefix: str = "fair_",
        reasons: int = 0,
        reason_labels: Labels | None = None,
        probability: bool = False,
        scale: Scale | None = None,
        undecided: Names | None = None,
        model_id: bool = False,
        points: bool = False,
    ) -> Batch:
        """Write the table's rows and their decisions, and return a summary of that batch.

        Either all rows are written or none. If the batch is past `max_gap` or `max_unscored`, this raises `GateError`.

        Example:
            >>> batch = model.write_scores(con, "adult", "decisions.parquet", max_gap=0.05)
            >>> batch.rows
            48842
        """
        options = publish.BatchOptions.among(locals())
        name = table_text(into)
        with open_to_score(self._fitted, con, table) as source:
            written = publish.write_scores(source, name, self._fitted, options)
        warn(written.notes)
        return Batch(written)

    @documented(old="The Model that this one would replace.")
    def diff(self, con: Any, table: TableArgument, old: Model) -> Diff:
        """Return a summary of who gains and who loses, by group, if this model replaces an older one.

        Example:
            >>> old = model.recalibrate(con, "adult", rate=0.1)
            >>> model.diff(con, "adult", old).lost
            0
        """
        if not isinstance(old, Model):
            raise FairSQLError(f"diff compares with a Model, not {type(old).__name__}. For a file, use Model.load.")
        with open_for(reading_both(self._fitted, old._fitted), con, table, labelled=True) as source:
            changes = count_changes(source, self._fitted, old._fitted)
        warn(changes.notes)
        return Diff(changes)

    @documented(GroupOptions, sensitive="The columns that define the groups to compare; by default the model's own.")
    def audit(
        self,
        con: Any,
        table: TableArgument,
        *,
        sensitive: Names | None = None,
        by: Names | None = None,
        period: str | None = None,
        reference: object = None,
        unknown: object = None,
        min_share: float | None = None,
        bins: BinsArgument | None = None,
        control: Names | None = None,
        inferred: InferredArgument | None = None,
    ) -> Audit:
        """Return an `Audit` of this model's decisions on a table. If the table has labels, it covers accuracy too.

        Example:
            >>> model.audit(con, "adult").four_fifths
            'not below'
            >>> model.audit(con, "adult", sensitive="race").four_fifths
            'below'
        """
        options = GroupOptions.among(locals())
        with open_for(self._fitted, con, table, labelled=True) as source:
            outcomes = audit_model(source, self._fitted, sensitive, options)
        warn(outcomes.notes)
        return Audit(outcomes)

    @documented(Thresholds, SliceOptions)
    def check(
        self,
        con: Any,
        table: TableArgument,
        *,
        max_psi: float | None = Thresholds.max_psi,
        max_unseen: float | None = Thresholds.max_unseen,
        max_missing_change: float | None = Thresholds.max_missing_change,
        max_unknown_group: float | None = Thresholds.max_unknown_group,
        max_rate_change: float | None = Thresholds.max_rate_change,
        max_gap_rise: float | None = Thresholds.max_gap_rise,
        by: Names | None = None,
        period: str | None = None,
        max_auc_drop: float | None = None,
    ) -> Check:
        """Return a `Check` of whether a batch still looks like the fitted rows. It needs no labels.

        A figure is a problem when it is past its threshold by more than sampling noise. `None` turns a threshold off.

        Example:
            >>> model.check(con, "adult").ok
            True
            >>> model.check(con, fairsql.Query("SELECT * FROM adult WHERE age > 40")).ok
            False
        """
        thresholds = Thresholds.among(locals())
        slicing = SliceOptions.among(locals())
        with open_for(self._fitted, con, table, labelled=True) as source:
            check = Check(self._fitted, count_batch(source, self._fitted, slicing), thresholds)
        warn(check_warnings(check))
        return check

    @documented(
        GroupOptions,
        path="The file to write. An existing file is replaced.",
        sensitive="The columns that define the groups to compare; by default the model's own.",
    )
    def report(
        self,
        con: Any,
        table: TableArgument,
        path: str | os.PathLike[str],
        *,
        sensitive: Names | None = None,
        by: Names | None = None,
        period: str | None = None,
        reference: object = None,
        unknown: object = None,
        min_share: float | None = None,
        bins: BinsArgument | None = None,
        control: Names | None = None,
        inferred: InferredArgument | None = None,
    ) -> None:
        """Write one HTML file on this model and its decisions on a table. This needs the extra `report`.

        The options are those of `audit`. With `period=`, each period is also checked for drift.

        Example:
            >>> model.report(con, "adult", "report.html", sensitive=["sex", "race"])
        """
        options = GroupOptions.among(locals())
        with open_for(self._fitted, con, table, labelled=True) as source:
            write_page(path, lambda: self._report_page(source, sensitive, options))

    def _report_page(self, source: Source, sensitive: Names | None, options: GroupOptions) -> Page:
        from fairsql._front.report.model_page import model_page

        counted = review(source, self._fitted, sensitive, options)
        audit = Audit(counted.outcomes) if counted.outcomes else None
        check = Check(self._fitted, counted.batch, Thresholds())
        return model_page(self._fitted, source.name, counted, audit, check)

    @documented(FitOptions, rate="The share of rows to select; by default the fitted rate.")
    def recalibrate(
        self,
        con: Any,
        table: TableArgument,
        *,
        rate: float | None = None,
        places: int | None = None,
        cutoff: float | None = None,
    ) -> Model:
        """Return a model with the same scorecard, and cutoffs set afresh on this table. It reads no labels.

        Example:
            >>> stricter = model.recalibrate(con, "adult", rate=0.1)
            >>> round(stricter.audit(con, "adult").selection_rate, 2)
            0.1
        """
        with open_for(self._fitted, con, table) as source:
            fitted = recalibrate(source, self._fitted, rate, places, cutoff)
        warn(fitted.notes)
        return Model(fitted)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, which every later release can load.

        Args:
            path: The file to write. An existing file is replaced atomically.

        Example:
            >>> model.save("model.json")
        """
        storage.save(self._fitted, path)

    def save_scorecard(self, path: str | os.PathLike[str]) -> None:
        """Write `scorecard` for a person to read and edit, with its bins in words that `fit` reads back exactly.

        Args:
            path: A .csv or .xlsx file. An existing file is replaced.

        Example:
            >>> plain = fairsql.fit(con, "adult", target="income", features=["age", "education"], constraint="none")
            >>> plain.save_scorecard("card.csv")
            >>> fairsql.fit(con, "adult", scorecard="card.csv", cutoff=0).features
            ('age', 'education')
        """
        save_scorecard(self._fitted, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        """Return the model in a file. A file that was cut off or edited is refused.

        Args:
            path: A file that `save` wrote.

        Example:
            >>> model.save("model.json")
            >>> fairsql.Model.load("model.json") == model
            True
        """
        return cls(storage.load(path))
