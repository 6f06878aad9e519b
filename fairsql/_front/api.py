"""The public functions."""

from collections.abc import Mapping, Sequence
from importlib.resources import as_file, files
from typing import Any

from fairsql._audit import audit as auditing
from fairsql._audit.options import AuditOptions
from fairsql._engines import reader_for
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._features.given_bins import SpecialArgument
from fairsql._front.alternatives import Alternatives
from fairsql._front.audit import Audit, Comparison
from fairsql._front.feedback import progress_bar, warn
from fairsql._front.model import Model
from fairsql._jobs import alternatives as searching
from fairsql._jobs import calibrate as calibrating
from fairsql._jobs import cross_validate as validating
from fairsql._jobs import fit as fitting
from fairsql._jobs.methods import FitOptions
from fairsql._model.errors import FairSQLError
from fairsql._model.options import Names, names_in, require_choice
from fairsql._roles.bins_option import BinsArgument
from fairsql._tables import importing
from fairsql._tables.csv.options import FileOptions
from fairsql._tables.source import PathArgument, TableArgument, open_source, open_to_learn, table_text

_SCORE_GROUP_AND_LABEL = 3
EXAMPLES = ("adult",)


def fit(
    con: Any,
    table: TableArgument,
    *,
    target: str | None = None,
    favorable: object = None,
    sensitive: Names | None = None,
    privileged: object = None,
    features: Names | None = None,
    exclude: Names = (),
    categorical: Names = (),
    weight: str | None = None,
    method: str = "affnb",
    rate: float | str | None = None,
    smoothing: str = "pooled",
    min_group_size: float | None = None,
    delta: float | None = None,
    t: float | None = None,
    constraint: str = "demographic_parity",
    tolerance: float | None = None,
    tie_break: str | None = None,
    blind: bool = False,
    monotone: Mapping[str, str] | str | None = None,
    bins: BinsArgument | None = None,
    special: SpecialArgument | None = None,
    min_bin_share: float | None = None,
    min_impact_ratio: float | None = None,
    cost_ratio: float | None = None,
    places: int | None = None,
    progress: bool | None = None,
) -> Model:
    """Train a model inside the database. It changes nothing there, and only aggregates come back.

    Roles that are not named are inferred, and the printed model marks them. By default every group is
    selected at the table's overall share of favorable labels.
    """
    options = FitOptions.among(locals())
    with progress_bar(progress) as report, open_to_learn(con, table, options.columns_needed) as source:
        fitted = fitting.fit(source, options, report)
    warn(fitted.notes)
    return Model(fitted)


def calibrate(
    con: Any,
    table: TableArgument,
    *,
    score: str,
    sensitive: Names,
    target: str | None = None,
    favorable: object = None,
    privileged: object = None,
    weight: str | None = None,
    rate: float | str | None = None,
    min_group_size: float | None = None,
    constraint: str = "demographic_parity",
    tolerance: float | None = None,
    tie_break: str | None = None,
    higher_is_better: bool | None = None,
    bins: BinsArgument | None = None,
    min_impact_ratio: float | None = None,
    cost_ratio: float | None = None,
    places: int | None = None,
    progress: bool | None = None,
) -> Model:
    """Set exact per-group cutoffs over another model's score column. Higher is more favorable, unless told.

    With a numeric `rate` or `places`, no labels are needed.
    """
    options = calibrating.CalibrateOptions.among(locals())
    with progress_bar(progress) as report, open_to_learn(con, table, _SCORE_GROUP_AND_LABEL) as source:
        fitted = calibrating.calibrate(source, options, report)
    warn(fitted.notes)
    return Model(fitted)


def cross_validate(
    con: Any,
    table: TableArgument,
    *,
    folds: int = 5,
    seed: int = 0,
    fold_by: str | None = None,
    **fit_options: Any,
) -> Audit:
    """Audit the pooled held-out decisions. `fold_by` names a key whose rows stay together, and is cheaper."""
    parts = validating.FoldOptions.among(locals())
    progress = fit_options.pop("progress", None)
    options = FitOptions.exactly(fit_options)
    with progress_bar(progress) as report, open_to_learn(con, table, options.columns_needed) as source:
        found, _ = validating.cross_validate(source, [options], parts, report)
    (outcomes,) = found.values()
    warn(outcomes.notes)
    return Audit(outcomes)


def compare(
    con: Any,
    table: TableArgument,
    *,
    methods: Names | None = None,
    folds: int = 5,
    seed: int = 0,
    fold_by: str | None = None,
    **fit_options: Any,
) -> Mapping[str, Audit]:
    """Cross-validate several methods on the same folds; by default the paper's six, where they suit the table."""
    parts = validating.FoldOptions.among(locals())
    progress = fit_options.pop("progress", None)
    each = validating.CompareOptions(methods=methods).each(fit_options)
    with progress_bar(progress) as report, open_to_learn(con, table, each[0].columns_needed) as source:
        found, skipped = validating.cross_validate(source, each, parts, report, skip=methods is None)
    warn(note for outcomes in found.values() for note in outcomes.notes)
    audits = {method: Audit(outcomes) for method, outcomes in found.items()}
    return Comparison(f"Methods on {source.name}, held out in {folds} folds", audits, skipped)


def alternatives(
    con: Any,
    table: TableArgument,
    *,
    folds: int = 5,
    seed: int = 0,
    fold_by: str | None = None,
    **fit_options: Any,
) -> Alternatives:
    """Search for less discriminatory models: the baseline, it without its main drivers, and blind models."""
    parts = validating.FoldOptions.among(locals())
    progress = fit_options.pop("progress", None)
    options = searching.options_from(fit_options)
    with progress_bar(progress) as report, open_to_learn(con, table, options.columns_needed) as source:
        found = searching.search(source, options, parts, report)
    warn(found.candidates[0].fitted.notes)
    return Alternatives(found)


def audit(
    con: Any,
    table: TableArgument,
    *,
    decision: str | None = None,
    sensitive: Names,
    selected: object = None,
    target: str | None = None,
    favorable: object = None,
    privileged: object = None,
    weight: str | None = None,
    score: str | None = None,
    higher_is_better: bool | None = None,
    by: Names | None = None,
    period: str | None = None,
    reference: object = None,
    unknown: object = None,
    min_share: float | None = None,
    bins: BinsArgument | None = None,
    control: Names | None = None,
) -> Audit:
    """Audit any system's decisions in one scan, or its score. `selected` is the decision's favorable value."""
    options = AuditOptions.among(locals())
    with open_source(con, table) as source:
        outcomes = auditing.audit(source, options)
    warn(outcomes.notes)
    return Audit(outcomes)


def load_example(con: Any, name: str, *, replace: bool = False) -> None:
    """Create the DuckDB table `name` from data in the package. `"adult"` is 48,842 rows of the 1994 US census."""
    require_choice("name", name, EXAMPLES)
    with as_file(files("fairsql") / "_data" / f"{name}.parquet") as path:
        importing.import_file(_duckdb(con, "load_example"), str(path), name, FileOptions(), replace=replace)


def import_file(
    con: Any,
    path: PathArgument,
    name: str,
    *,
    columns: Sequence[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    skip: int | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    missing: Names = ("?",),
    text: Names = (),
    sheet: str | None = None,
    replace: bool = False,
) -> None:
    """Create the DuckDB table `name` from a workbook's `sheet`, or from CSV or Parquet files: a path, glob or folder.

    Types are decided on every cell, and what could be read two ways is an error that names the option to pass.
    `columns` names the columns of a file without a header, and `skip` counts the lines above the header.
    `missing` lists the cells that stand for no value in any column, and `text` the columns to keep as written.
    """
    names = names_in("columns", columns)
    options = FileOptions(
        # A repeated name must reach the check that refuses it.
        columns=tuple(columns) if isinstance(columns, list | tuple) else names,
        encoding=encoding,
        separator=separator,
        skip=skip,
        decimal=decimal,
        date_format=date_format,
        missing=names_in("missing", missing),
        text=names_in("text", text),
        sheet=sheet,
    )
    warn(importing.import_file(_duckdb(con, "import_file"), table_text(path), name, options, replace=replace))


def _duckdb(con: object, function: str) -> DuckDBReader:
    reader = reader_for(con)
    if not isinstance(reader, DuckDBReader):
        raise FairSQLError(f"{function} needs a DuckDB connection. Load other databases with their own tools.")
    return reader
