"""The public face of a fitted model."""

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
from fairsql._front.audit import Audit
from fairsql._front.check import Check
from fairsql._front.feedback import warn
from fairsql._front.notebook import charts_of
from fairsql._front.report import write_model_report
from fairsql._front.results import tables
from fairsql._front.results.batch import Batch
from fairsql._front.results.diff import Diff
from fairsql._front.results.display import Block, Displayed
from fairsql._front.results.model_text import drivers_table, model_blocks
from fairsql._jobs import publish, storage
from fairsql._jobs.diff import count_changes, reading_both
from fairsql._jobs.methods import require_known
from fairsql._jobs.recalibrate import recalibrate
from fairsql._model.columns import Native
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._model.format import document
from fairsql._model.options import Names
from fairsql._roles.bins_option import BinsArgument
from fairsql._scoring.decider import Decider
from fairsql._scoring.output import Labels, OutputOptions, Scale
from fairsql._scoring.query import DialectOptions, query_for, sql_text
from fairsql._tables.for_model import open_for
from fairsql._tables.source import PathArgument, TableArgument, table_text


class Model(Displayed):
    """A scorecard and its cutoffs. It is immutable, holds no connection and compares by value.

    Get one from `fit`, `calibrate`, `Model.load` or a `Registry`.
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
    def _from_json(cls, text: str) -> "Model":
        return cls(document.decode(text.encode(), "The pickled model"))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Model):
            return NotImplemented
        # The same rows give an equal model under any table name, and from any file.
        return self._fitted == msgspec.structs.replace(
            other._fitted, source=self._fitted.source, habits=self._fitted.habits
        )

    def __hash__(self) -> int:
        return hash(self.id)

    def _blocks(self) -> list[Block]:
        return model_blocks(self._fitted)

    def _chart(self) -> str:
        from fairsql._front.report.model_sections import scorecard_section

        return charts_of(lambda: [scorecard_section(self._fitted)])

    @cached_property
    def id(self) -> str:
        """A hash of what decides, and of nothing else."""
        return self._fitted.rule.id

    @property
    def method(self) -> str:
        return self._fitted.settings.method

    @property
    def target(self) -> str | None:
        """The label column; `None` for a model calibrated without labels."""
        return self._fitted.target.column.name if self._fitted.target else None

    @property
    def favorable(self) -> Native:
        """The favorable label, in the target column's own type."""
        target = self._fitted.target
        return target.column.native(target.favorable) if target else None

    @property
    def sensitive(self) -> tuple[str, ...]:
        return self._fitted.rule.groups.names

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(bins.column.name for bins in self._fitted.rule.features)

    @cached_property
    def scorecard(self) -> pa.Table:
        """The sensitive columns, `feature`, `bin`, `points` and `rows`."""
        return tables.scorecard(self._fitted)

    @cached_property
    def groups(self) -> pa.Table:
        """The sensitive columns, `rows`, `labelled`, `base_rate`, `selection_rate`, `cutoff`, `q` and `pooled`."""
        return tables.model_groups(self._fitted)

    @cached_property
    def drivers(self) -> pa.Table:
        """Each feature's part in the gap in mean points, and how much of the group it reveals, on the training rows."""
        return drivers_table(self._fitted)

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
    ) -> str:
        """The scoring `SELECT`, as text.

        There is no connection, so the table's columns are not checked, and a clash with an output name is
        caught only in an explicit `keep`. A `Query`'s text is passed through untouched. Names are matched
        exactly; `fold_names=True` is for a table created without quotes, whose names Snowflake holds in upper case.
        """
        return sql_text(self._fitted, table, DialectOptions.among(locals()), OutputOptions.among(locals()))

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
    ) -> Any:
        """The scoring query as the engine's own lazy result: a relation, a cursor or a DataFrame."""
        output = OutputOptions.among(locals())
        with open_for(self._fitted, con, table) as source:
            return source.reader.lazy(query_for(source, self._fitted, output))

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
    ) -> dict[str, Any]:
        """The columns that a view would add to this one row, without a connection.

        Every column that the model reads must be there, with `None` for NULL. `keep` copies fields of the row.
        """
        options = {name: value for name, value in locals().items() if name not in ("self", "row")}
        return self._decider.decide(row, OutputOptions(**options))

    @cached_property
    def _decider(self) -> Decider:
        return Decider(self._fitted)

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
    ) -> None:
        """Create a view of the table's rows and their decisions, in plain SQL that any client can query.

        Replacing is atomic. A view that would break in another process is refused.
        """
        options = publish.ViewOptions.among(locals())
        with open_for(self._fitted, con, table) as source:
            publish.create_view(source, name, self._fitted, options)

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
    ) -> Batch:
        """Write the table's rows and their decisions into a table, or a Parquet, CSV or Excel file: all, or nothing.

        `if_exists` is `"fail"`, `"replace"` or, for a table, `"append"`, which with `replace_by` first removes the
        old rows whose values of those columns occur in the batch. If the new rows' parity gap is over `max_gap`, or
        their share with no decision is over `max_unscored`, it raises an error instead. Under `gate="interval"`,
        the gap's whole 95% interval must be over.
        """
        options, name = publish.BatchOptions.among(locals()), table_text(into)
        with open_for(self._fitted, con, table) as source:
            written = publish.write_scores(source, name, self._fitted, options)
        warn(written.notes)
        return Batch(written)

    def diff(self, con: Any, table: TableArgument, old: "Model") -> Diff:
        """Who gains and who loses, by group, if this model takes the place of the `old` one."""
        if not isinstance(old, Model):
            raise FairSQLError(f"diff compares with a Model, not {type(old).__name__}. For a file, use Model.load.")
        with open_for(reading_both(self._fitted, old._fitted), con, table, labelled=True) as source:
            changes = count_changes(source, self._fitted, old._fitted)
        warn(changes.notes)
        return Diff(changes)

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
    ) -> Audit:
        """Audit this model's decisions on a table, with its labels if it has them."""
        options = GroupOptions.among(locals())
        with open_for(self._fitted, con, table, labelled=True) as source:
            outcomes = audit_model(source, self._fitted, sensitive, options)
        warn(outcomes.notes)
        return Audit(outcomes)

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
    ) -> Check:
        """Whether a batch still looks like the fitted rows. It needs no labels. `None` turns a threshold off."""
        limits, slicing = Thresholds.among(locals()), SliceOptions.among(locals())
        with open_for(self._fitted, con, table, labelled=True) as source:
            return Check(self._fitted, count_batch(source, self._fitted, slicing), limits)

    def report(self, con: Any, table: TableArgument, path: str | os.PathLike[str]) -> None:
        """Write one HTML file on this model and its decisions on a table. Needs the extra `report`."""
        with open_for(self._fitted, con, table, labelled=True) as source:
            write_model_report(source, self._fitted, Check, path)

    def recalibrate(
        self, con: Any, table: TableArgument, *, rate: float | None = None, places: int | None = None
    ) -> "Model":
        """A model with the same scorecard and fresh quantile cutoffs. It reads no labels."""
        with open_for(self._fitted, con, table) as source:
            fitted = recalibrate(source, self._fitted, rate, places)
        warn(fitted.notes)
        return Model(fitted)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, which every later release can load. An existing file is replaced atomically."""
        storage.save(self._fitted, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Read a file that `save` wrote. One that was cut off or edited is refused."""
        return cls(storage.load(path))
