"""The trial of an engine that the tests cannot run: small jobs on inline rows, which must give DuckDB's results."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any
from weakref import WeakKeyDictionary

import duckdb
import pyarrow as pa

from fairsql._audit.audit import audit
from fairsql._audit.model_audit import audit_model
from fairsql._audit.options import AuditOptions, SliceOptions
from fairsql._drift.changes import Thresholds
from fairsql._drift.counts import count_batch
from fairsql._engines.reader import Reader, log
from fairsql._front.results.audit import Audit
from fairsql._front.results.check import Check
from fairsql._front.results.scorecard import scorecard_table
from fairsql._jobs.calibrate import CalibrateOptions, calibrate
from fairsql._jobs.cross_validate import FoldOptions, cross_validate
from fairsql._jobs.fit import fit
from fairsql._jobs.methods import FitOptions
from fairsql._jobs.progress import silent
from fairsql._jobs.recalibrate import recalibrate
from fairsql._model.errors import FairSQLError
from fairsql._model.fitted import Fitted
from fairsql._scoring.output import OutputOptions
from fairsql._scoring.query import query_for
from fairsql._scoring.trial_rows import trial_rows_sql
from fairsql._sql.dialects import DIALECTS, Dialect
from fairsql._sql.query import Query
from fairsql._tables.source import Source, open_source

# Runs one job on the trial's rows, given DuckDB's model of them, and returns what must be the same on every engine.
Step = Callable[[Source, Fitted], Any]

_ROLES: dict[str, Any] = {"target": "LABEL", "favorable": "yes", "sensitive": "SEX"}
_FEW_FEATURES = ["WORD", "GRADE"]
_TOLERANCE = 1e-9  # engines may round exp and ln differently

_passed: WeakKeyDictionary[object, set[Step]] = WeakKeyDictionary()  # by connection


def require_passed(reader: Reader, steps: Sequence[Step]) -> None:
    """Run the steps that this connection has not yet passed, and refuse it if one differs from DuckDB."""
    passed = _passed.setdefault(reader.con, set())
    steps = [step for step in steps if step not in passed]
    if not steps:
        return
    log.info("Trying %s on inline rows, and comparing it with DuckDB. This reads no table.", reader.dialect.name)
    with duckdb.connect() as con:
        reference = _open_rows(con, reader.dialect)
        model = _fit_every_kind(reference)
        source = None
        for step in steps:
            expected = step(reference, model)
            try:
                source = source or _open_rows(reader.con, reader.dialect)
                difference = _difference(step(source, model), expected)
            except Exception as error:  # a wrong result can break any assumption of the job that reads it
                raise _refusal(reader, step, f"it failed with {type(error).__name__}: {error}") from error
            if difference:
                raise _refusal(reader, step, difference)
            passed.add(step)
    log.info("The trial on %s gave DuckDB's results.", reader.dialect.name)


def _refusal(reader: Reader, step: Step, problem: str) -> FairSQLError:
    client = f"{type(reader.con).__module__}.{type(reader.con).__name__}"
    return FairSQLError(
        f"This connection failed fairsql's trial, which compares {reader.dialect.name} with DuckDB on made-up rows, so "
        f"none of your rows were read. In the step {step.__name__.strip('_')!r}, {problem.rstrip('.')}. Unless that is "
        f"a fault of the connection, report this message, which holds none of your data, with the engine's version "
        f"and any settings that you have changed (fairsql {version('fairsql')}, sqlglot {version('sqlglot')}, "
        f"{client}). Meanwhile, fit and audit a copy of the rows on DuckDB."
    )


def _difference(given: Any, expected: Any, path: str = "the result") -> str | None:
    """Describe the first place where two nested results differ, or return None if they do not."""
    if isinstance(expected, pa.Table):
        return _difference(given.to_pylist(), expected.to_pylist(), path)
    if isinstance(expected, list) and len(given) != len(expected):
        return f"{path} has {len(given)} entries, and DuckDB's has {len(expected)}"
    if isinstance(expected, list):
        return _difference(dict(enumerate(given)), dict(enumerate(expected)), path)
    if isinstance(expected, dict) and set(given) != set(expected):
        return f"{path} has the keys {list(given)}, and DuckDB's has {list(expected)}"
    if isinstance(expected, dict):
        differences = (_difference(given[key], expected[key], f"{path}[{key!r}]") for key in expected)
        return next(filter(None, differences), None)
    if isinstance(expected, float) and given is not None:
        both_nan = math.isnan(given) and math.isnan(expected)
        if both_nan or math.isclose(given, expected, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            return None
    return None if given == expected else f"{path} is {given!r:.200}, and DuckDB's is {expected!r:.200}"


def _open_rows(con: object, tried: Dialect) -> Source:
    """Open the trial's rows on the engine that is tried, or on DuckDB."""
    is_reference = isinstance(con, duckdb.DuckDBPyConnection)
    # ClickHouse has no type for a time without a zone.
    sql = trial_rows_sql(DIALECTS["duckdb"] if is_reference else tried, with_clock=tried.name != "clickhouse")
    with open_source(con, Query(sql)) as source:
        return replace(source, name="trial")


def _fit_every_kind(source: Source) -> Fitted:
    features = [name for name in ("WORD", "AMOUNT", "PRICE", "FLAG", "BORN", "ZONED", "CLOCK") if source.find(name)]
    options = FitOptions(**_ROLES, features=features, weight="WEIGHT", tie_break="ID", knockout="BARRED")
    return fit(source, options, silent)


def _model_facts(model: Fitted) -> dict[str, Any]:
    return {"scorecard": scorecard_table(model), "id": model.rule.id}


def _audit_facts(result: Audit) -> dict[str, Any]:
    slices = {str(name): sliced.groups for name, sliced in (result.by or {}).items()}
    stages = {str(name): stage.groups for name, stage in result.stages.items()}
    return {"groups": result.groups, "auc": result.auc, "slices": slices, "stages": stages}


def _scoring(source: Source, model: Fitted) -> Any:
    output = OutputOptions(keep=["ID"], reasons=2, probability=True)
    return source.fetch(query_for(source, model, output)).sort_by("ID")


def _auditing_scores(source: Source, model: Fitted) -> Any:
    options = AuditOptions(**_ROLES, decision="HIRED", score="RATING", weight="WEIGHT", by="BORN", period="month")
    return _audit_facts(Audit(audit(source, options)))


def _auditing_a_funnel(source: Source, model: Fitted) -> Any:
    options = AuditOptions(sensitive="SEX", stages=["BORN", "HIRED", "FLAG"], person="TOWN", control="WORD")
    return _audit_facts(Audit(audit(source, options)))


def _auditing_inferred_groups(source: Source, model: Fitted) -> Any:
    options = AuditOptions(decision="HIRED", inferred={"ORIGIN": ["RATING", "REST"]}, weight="WEIGHT")
    return _audit_facts(Audit(audit(source, options)))


def _auditing_a_model(source: Source, model: Fitted) -> Any:
    return _audit_facts(Audit(audit_model(source, model)))


def _checking(source: Source, model: Fitted) -> Any:
    check = Check(model, count_batch(source, model, SliceOptions()), Thresholds())
    return {"features": check.features, "groups": check.groups, "score_psi": check.score_psi}


def _recalibrating(source: Source, model: Fitted) -> Any:
    return _model_facts(recalibrate(source, model, 0.3, None))


def _fitting(source: Source, model: Fitted) -> Any:
    return _model_facts(_fit_every_kind(source))


def _fitting_many_categories(source: Source, model: Fitted) -> Any:
    return _model_facts(fit(source, FitOptions(**_ROLES, features=["TOWN", "CODE"], categorical=["CODE"]), silent))


def _fitting_a_regression(source: Source, model: Fitted) -> Any:
    options = FitOptions(**_ROLES, features=_FEW_FEATURES, method="afflr", weight="WEIGHT", tie_break="TOWN")
    return _model_facts(fit(source, options, silent))


def _calibrating(source: Source, model: Fitted) -> Any:
    return _model_facts(calibrate(source, CalibrateOptions(score="RATING", sensitive="SEX", rate=0.3), silent))


def _cross_validating(source: Source, model: Fitted) -> Any:
    # Each engine has its own hash, and so its own folds. But every row must be held out once.
    options = FitOptions(**_ROLES, features=_FEW_FEATURES)
    outcomes, _ = cross_validate(source, [options], FoldOptions(folds=2), silent)
    return Audit(outcomes[options.method]).groups["rows"].to_pylist()


TO_SCORE: tuple[Step, ...] = (_scoring,)
TO_AUDIT = (
    *TO_SCORE,
    _auditing_scores,
    _auditing_a_funnel,
    _auditing_inferred_groups,
    _auditing_a_model,
    _checking,
    _recalibrating,
)
TO_FIT = (*TO_AUDIT, _fitting, _fitting_many_categories, _fitting_a_regression, _calibrating, _cross_validating)
