"""A scikit-learn estimator over a DuckDB in memory."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fairsql._front import api
from fairsql._front.model import Model
from fairsql._model.errors import FairSQLError, FairSQLWarning, UnclearRoleError, keywords, listing
from fairsql._model.options import Names
from fairsql._tables import frames

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("fairsql.sklearn needs scikit-learn 1.6 or later. Install the extra fairsql[sklearn].") from error


class _InputError(FairSQLError, ValueError):
    """scikit-learn's tools expect a ValueError."""


class FairClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters are the options of `fairsql.fit`, and the fitted `fairsql.Model` is `model_`.

    `X` holds the sensitive columns beside the features. The columns of an array are named `x0`, `x1` and so on, and
    `sensitive` may also give them by position.
    """

    __module__ = "fairsql.sklearn"

    def __init__(
        self,
        *,
        favorable: object = None,
        sensitive: Names | int | Sequence[int] | None = None,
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
        bins: Mapping[str, Sequence[Any]] | None = None,
        special: Mapping[str, Sequence[float]] | Sequence[float] | None = None,
        min_bin_share: float | None = None,
        min_impact_ratio: float | None = None,
        cost_ratio: float | None = None,
        places: int | None = None,
    ) -> None:
        given = {name: value for name, value in locals().items() if name != "self"}
        for name, value in given.items():
            setattr(self, name, value)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # accuracy gives way to the constraint
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows, labels = self._rows(X, fitting=True), column_or_1d(y, warn=True)
        check_consistent_length(X, labels, sample_weight)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else listing(classes.tolist())
            raise _InputError(f"Only binary classification is supported, and y has {found}.")

        options = self.get_params() | {"progress": False}
        # The label keeps its name, which may tell which value is favorable.
        options["target"] = _unused(str(getattr(y, "name", None) or "y"), rows)
        options["sensitive"] = _by_name(options["sensitive"], rows.column_names)
        rows = rows.append_column(options["target"], pa.array(labels))
        if sample_weight is not None:
            if options["weight"] is not None:
                raise _InputError("Pass sample_weight or weight=, not both.")
            options["weight"] = _unused("sample_weight", rows)
            weights = column_or_1d(sample_weight, dtype=float)
            if len(np.unique(labels[weights != 0])) < 2:
                raise _InputError("The sample_weight is zero for a whole class. Both classes need some weight.")
            rows = rows.append_column(options["weight"], pa.array(weights))
        self.model_ = _fit(rows, options, classes.tolist())
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The model's decisions, as labels."""
        second = self.decision_function(X) > 0
        return np.asarray(self.classes_[second.astype(int)])

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The distance from the row's own cutoff: above 0 exactly where `predict` gives `classes_[1]`."""
        scored = self._scored(X)
        distance = np.maximum(np.abs(scored["fair_margin"].to_numpy()), np.finfo(float).tiny)
        second = scored["fair_decision"].to_numpy() == self._second_is_favorable()
        return np.asarray(np.where(second, distance, -distance), dtype=float)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each label's probability. These are not made fair: `predict` goes by cutoffs, not by the likelier label."""
        favorable = self._scored(X, probability=True)["fair_probability"].to_numpy()
        second = favorable if self._second_is_favorable() else 1 - favorable
        return np.column_stack([1 - second, second])

    def _second_is_favorable(self) -> bool:
        second = self.classes_.tolist()[1]
        favorable = self.model_.favorable
        return bool(second.strip() == str(favorable).strip() if isinstance(second, str) else second == favorable)

    def _scored(self, X: Any, *, probability: bool = False) -> pa.Table:
        check_is_fitted(self, "model_")
        rows = self._rows(X, fitting=False)
        with duckdb.connect() as con:  # which keeps the rows in order
            scored = self.model_.predict(con, rows, keep=(), probability=probability).to_arrow_table()
        if undecided := scored["fair_decision"].null_count:
            raise _InputError(
                f"The model never saw the group of {undecided:,} of these rows, so it has no cutoff for them. Fit on "
                "rows of every group, or use model_.predict, which leaves them undecided."
            )
        return scored

    def _rows(self, X: Any, *, fitting: bool) -> pa.Table:
        kind = frames.frame_kind(X)
        if kind in ("pandas.DataFrame", "polars.DataFrame", "pyarrow.Table"):
            validate_data(self, X, reset=fitting, skip_check_array=True)
            # An index is no feature here, whatever its name.
            frame = X.reset_index(drop=True) if kind == "pandas.DataFrame" else X
            rows, doubts = frames.to_arrow(frame, kind)
            for doubt in doubts.values():
                raise _InputError(doubt)
            if all(isinstance(name, str) for name in getattr(X, "column_names", X.columns)):
                return rows
            columns = rows.columns
        else:
            array = validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)
            columns = [pa.array(column, from_pandas=True) for column in array.T]
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(len(columns))])
        return pa.table(columns, names=list(names))


def _fit(rows: pa.Table, options: dict[str, Any], classes: list[object]) -> Model:
    try:
        with duckdb.connect() as con:
            return api.fit(con, rows, **options)
    except FairSQLError as error:
        unclear = error if isinstance(error, UnclearRoleError) else error.__context__
        if not isinstance(unclear, UnclearRoleError):
            raise _InputError(str(error)) from error
        if "favorable" not in unclear.naming:
            raise _InputError(f"{unclear.problem} Name it, as in FairClassifier({keywords(unclear.naming)})") from None
    other, positive = classes
    message = f"Took {positive!r} as the favorable outcome. If it is bad, pass favorable={other!r}."
    warnings.warn(message, FairSQLWarning, stacklevel=3)
    return _fit(rows, options | {"favorable": positive}, classes)


def _unused(name: str, rows: pa.Table) -> str:
    if name.lower() in map(str.lower, rows.column_names) and name not in ("y", "sample_weight"):
        raise _InputError(f"X has the column {name!r}, which is also the name of y. Drop it from X.")
    while name.lower() in map(str.lower, rows.column_names):
        name += "_"
    return name


def _by_name(given: Any, names: Sequence[str]) -> Any:
    if given is None or isinstance(given, str):
        return given
    listed = [given] if isinstance(given, Integral) else given
    if beyond := [at for at in listed if isinstance(at, Integral) and not -len(names) <= int(at) < len(names)]:
        raise _InputError(f"sensitive={beyond[0]} is not a position in X, which has {len(names)} columns.")
    return [names[int(at)] if isinstance(at, Integral) else at for at in listed]
