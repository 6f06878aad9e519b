"""The public functions."""

from __future__ import annotations  # so that help() shows short names of types

from collections.abc import Mapping, Sequence
from importlib.resources import as_file, files
from typing import Any

from fairsql._audit import audit as auditing
from fairsql._audit.options import AuditOptions
from fairsql._cutoffs.options import DEFAULT_CONSTRAINT
from fairsql._engines import reader_for
from fairsql._engines.duckdb.reader import DuckDBReader
from fairsql._features.given_bins import SpecialArgument
from fairsql._front.docstrings import documented
from fairsql._front.feedback import progress_bar, warn
from fairsql._front.model import Model
from fairsql._front.opening import open_source, open_to_learn
from fairsql._front.results.alternatives import Alternatives
from fairsql._front.results.audit import Audit, Comparison
from fairsql._jobs import alternatives as searching
from fairsql._jobs import calibrate as calibrating
from fairsql._jobs import cross_validate as validating
from fairsql._jobs import fit as fitting
from fairsql._jobs.methods import FitOptions
from fairsql._model.errors import FairSQLError
from fairsql._model.options import Names, names_in, require_choice
from fairsql._roles.bins_option import BinsArgument
from fairsql._roles.probabilities import InferredArgument
from fairsql._scorecards.scaled import Scale
from fairsql._tables import importing
from fairsql._tables.csv.options import FileOptions
from fairsql._tables.source import PathArgument, TableArgument, table_text

_COLUMNS_TO_CALIBRATE = 3  # a score, a group and a label
_REPLACE_TABLE = "Replace an existing table of the same name."
EXAMPLES = ("adult",)


@documented(FitOptions)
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
    constraint: str = DEFAULT_CONSTRAINT,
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
    knockout: Names | None = None,
    unknown: object = None,
    inferred: InferredArgument | None = None,
    scorecard: Any = None,
    cutoff: float | None = None,
    scale: Scale | None = None,
    progress: bool | None = None,
) -> Model:
    """Train a scorecard and its cutoffs inside the database, and return them as a `Model`.

    By default every group is selected at the same rate: the table's overall share of favorable labels. That takes a
    cutoff for each group; with `blind=True`, decisions never read the group. Roles that you do not name are inferred,
    and the printed model marks them. Nothing is changed in the database, and only aggregates leave it.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> model = fairsql.fit(con, "adult", target="income", favorable=">50K", sensitive="sex")
        >>> [round(rate, 2) for rate in model.groups["selection_rate"].to_pylist()]
        [0.24, 0.24]
    """
    options = FitOptions.among(locals())
    with progress_bar(progress) as report, open_to_learn(con, table, options.columns_needed) as source:
        fitted = fitting.fit(source, options, report)
    warn(fitted.notes)
    return Model(fitted)


@documented(calibrating.CalibrateOptions)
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
    knockout: Names | None = None,
    unknown: object = None,
    cutoff: float | None = None,
    progress: bool | None = None,
) -> Model:
    """Set each group's cutoff over another model's score column, and return the cutoffs as a `Model`.

    With a numeric `rate` or `places`, no labels are needed.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> scored = fairsql.Query("SELECT *, age + hours_per_week / 7 AS p FROM adult")
        >>> model = fairsql.calibrate(con, scored, score="p", sensitive="sex", rate=0.2)
        >>> round(model.audit(con, scored).selection_rate, 2)
        0.2
    """
    options = calibrating.CalibrateOptions.among(locals())
    with progress_bar(progress) as report, open_to_learn(con, table, _COLUMNS_TO_CALIBRATE) as source:
        fitted = calibrating.calibrate(source, options, report)
    warn(fitted.notes)
    return Model(fitted)


@documented(validating.FoldOptions, FitOptions)
def cross_validate(
    con: Any,
    table: TableArgument,
    *,
    folds: int = 5,
    seed: int = 0,
    fold_by: str | None = None,
    **fit_options: Any,
) -> Audit:
    """Decide each row with a model fitted on the other folds, and return the `Audit` of those decisions.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> audit = fairsql.cross_validate(con, "adult", folds=3, rate=0.3)
        >>> round(audit.selection_rate, 2)
        0.3
    """
    folding = validating.FoldOptions.among(locals())
    progress = fit_options.pop("progress", None)
    options = FitOptions.exactly(fit_options)
    with progress_bar(progress) as report, open_to_learn(con, table, options.columns_needed) as source:
        outcomes_by_method, _ = validating.cross_validate(source, [options], folding, report)
    (outcomes,) = outcomes_by_method.values()
    warn(outcomes.notes)
    return Audit(outcomes)


@documented(validating.CompareOptions, validating.FoldOptions, FitOptions, without=["method"])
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
    """Cross-validate several methods on the same folds, and return a mapping of each method to its `Audit`.

    Print the result to see the methods in one table. Each method gets those of the options that it uses.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> comparison = fairsql.compare(con, "adult", methods=["affnb", "nbns"], folds=2)
        >>> comparison["nbns"].four_fifths
        'below'
    """
    folding = validating.FoldOptions.among(locals())
    progress = fit_options.pop("progress", None)
    options = validating.CompareOptions(methods=methods).each(fit_options)
    with progress_bar(progress) as report, open_to_learn(con, table, options[0].columns_needed) as source:
        outcomes_by_method, skipped = validating.cross_validate(source, options, folding, report, skip=methods is None)
    warn(note for outcomes in outcomes_by_method.values() for note in outcomes.notes)
    audits = {method: Audit(outcomes) for method, outcomes in outcomes_by_method.items()}
    return Comparison(f"Methods on {source.name}, held out in {folds} folds", audits, skipped)


@documented(validating.FoldOptions, FitOptions, without=searching.SET_BY_THE_SEARCH)
def alternatives(
    con: Any,
    table: TableArgument,
    *,
    folds: int = 5,
    seed: int = 0,
    fold_by: str | None = None,
    **fit_options: Any,
) -> Alternatives:
    """Search for less discriminatory models that never read the group, and compare them on held-out rows.

    The candidates are a baseline with no fairness constraint, the baseline without the features that drive its gap,
    and blind models balanced to several impact ratios. With `scorecard=`, the baseline is that card and the blind
    models are its repairs. The result has `candidates`, `model(name)` and `report(path)`.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> features = ["age", "education", "occupation"]
        >>> search = fairsql.alternatives(con, "adult", target="income", features=features, folds=2)
        >>> search.candidates["name"].to_pylist()[0]
        'baseline'
    """
    folding = validating.FoldOptions.among(locals())
    progress = fit_options.pop("progress", None)
    options = searching.options_from(fit_options)
    with progress_bar(progress) as report, open_to_learn(con, table, options.columns_needed) as source:
        search = searching.search(source, options, folding, report)
    warn(search.candidates[0].fitted.notes)
    models = {candidate.name: Model(candidate.fitted) for candidate in search.candidates}
    return Alternatives(search, models)


@documented(AuditOptions)
def audit(
    con: Any,
    table: TableArgument,
    *,
    decision: str | None = None,
    sensitive: Names | None = None,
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
    inferred: InferredArgument | None = None,
    person: str | None = None,
    stages: Sequence[object] | None = None,
    cutoff: float | None = None,
) -> Audit:
    """Measure the fairness of any system's decisions, its score or both, and return an `Audit`.

    With `target`, it also measures accuracy and error rates. For a fairsql model, use `Model.audit`.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> audit = fairsql.audit(con, "adult", decision="income", selected=">50K", sensitive="sex")
        >>> round(audit.impact_ratio, 2), audit.four_fifths
        (0.36, 'below')
    """
    options = AuditOptions.among(locals())
    with open_source(con, table) as source:
        outcomes = auditing.audit(source, options)
    warn(outcomes.notes)
    return Audit(outcomes)


@documented(
    con="A DuckDB connection.",
    name="The example, and the name of its table. 'adult' is 48,842 rows of the 1994 US census.",
    replace=_REPLACE_TABLE,
)
def load_example(con: Any, name: str, *, replace: bool = False) -> None:
    """Create a DuckDB table from example data that comes with the package.

    Example:
        >>> import duckdb, fairsql
        >>> con = duckdb.connect()
        >>> fairsql.load_example(con, "adult")
        >>> con.sql("SELECT count(*) FROM adult").fetchall()
        [(48842,)]
    """
    require_choice("name", name, EXAMPLES)
    with as_file(files("fairsql") / "_data" / f"{name}.parquet") as path:
        importing.import_file(_duckdb_reader(con, "load_example"), str(path), name, FileOptions(), replace=replace)


@documented(
    FileOptions,
    con="A DuckDB connection.",
    path="A file, a glob or a folder.",
    name="The name of the table to create.",
    replace=_REPLACE_TABLE,
)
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
    """Create a DuckDB table from CSV or Parquet files, or from a sheet of an Excel workbook.

    Each column's type is decided on all of its cells. What could be read in two ways is an error that names the
    option to pass.

    Example:
        >>> import duckdb, fairsql, pathlib
        >>> _ = pathlib.Path("pay.csv").write_text("zip;pay\\n02134;1,5\\n")
        >>> con = duckdb.connect()
        >>> fairsql.import_file(con, "pay.csv", "pay", decimal=",", text="zip")
        >>> con.table("pay").fetchall()
        [('02134', 1.5)]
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
    warn(importing.import_file(_duckdb_reader(con, "import_file"), table_text(path), name, options, replace=replace))


def _duckdb_reader(con: object, function: str) -> DuckDBReader:
    reader = reader_for(con)
    if not isinstance(reader, DuckDBReader):
        raise FairSQLError(f"{function} needs a DuckDB connection. Load other databases with their own tools.")
    return reader
