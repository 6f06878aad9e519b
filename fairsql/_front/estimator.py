"""A scikit-learn classifier that runs fairsql on a DuckDB in memory."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fairsql._front import api
from fairsql._front.docstrings import documented
from fairsql._front.model import Model
from fairsql._jobs.methods import FitOptions
from fairsql._model.errors import FairSQLError, FairSQLWarning, UnclearRoleError, install_advice, keywords, listing
from fairsql._model.options import Names
from fairsql._scoring.statuses import DOUBTS
from fairsql._tables import frames

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import assert_all_finite, check_array, check_consistent_length, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(f"fairsql.sklearn needs scikit-learn 1.6 or later. {install_advice('sklearn')}") from error

_RECODING_ADVICE = (
    "Ensembles such as VotingClassifier recode the labels as 0 and 1. Pass favorable_index= instead: the position of "
    "the favorable label among your sorted labels."
)


class _InputError(FairSQLError, ValueError):
    """scikit-learn's tools expect a ValueError."""


@documented(
    FitOptions,
    favorable_index=(
        "The favorable label by its position among the sorted labels, 0 or 1. Use it in place of `favorable` inside "
        "an ensemble such as VotingClassifier, which recodes the labels as 0 and 1."
    ),
)
class FairClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A fair scorecard as a binary classifier. After `fit`, the `fairsql.Model` is `model_`.

    `X` holds the sensitive columns beside the features. The columns of an array are named `x0`, `x1` and so on, and
    `sensitive` may also give them by position. The constraint is always the one that `get_params` shows, so with
    `scorecard=`, pass `constraint="none"` to keep one cutoff for everybody.

    Example:
        >>> from fairsql.sklearn import FairClassifier
        >>> X = [[i % 2, i % 7, i % 5] for i in range(280)]
        >>> y = ["approved" if years + grade > 5 else "denied" for _, years, grade in X]
        >>> classifier = FairClassifier(sensitive=0).fit(X, y)
        >>> print(classifier.predict([[0, 6, 4], [1, 0, 0]]))
        ['approved' 'denied']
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
        favorable_index: int | None = None,
        knockout: Names | None = None,
        unknown: object = None,
        scorecard: Any = None,
        cutoff: float | None = None,
        scale: Sequence[float] | None = None,
        inferred: Mapping[str, Sequence[str]] | None = None,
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
        """Train the model, and return the classifier.

        Args:
            X: A DataFrame, Arrow table or array of the features and the sensitive columns.
            y: The label of each row, with two different values.
            sample_weight: How many rows each row counts as.

        Example:
            >>> classifier.fit(X, y).model_.favorable
            'approved'
        """
        rows = self._rows(X, fitting=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(X, labels, sample_weight)
        classes = _two_classes(labels)

        options = self.get_params() | {"progress": False, "favorable": self._favorable(y, classes.tolist())}
        del options["favorable_index"]
        # The label keeps its name, which may tell which value is favorable.
        options["target"] = _unused_name(str(getattr(y, "name", None) or "y"), rows)
        options["sensitive"] = _positions_as_names(options["sensitive"], rows.column_names)
        rows = rows.append_column(options["target"], pa.array(labels))
        if sample_weight is not None:
            if options["weight"] is not None:
                raise _InputError("Pass sample_weight or weight=, not both.")
            options["weight"] = _unused_name("sample_weight", rows)
            weights = column_or_1d(sample_weight, dtype=float)
            if len(np.unique(labels[weights != 0])) < 2:
                raise _InputError("The sample_weight is zero for a whole class. Both classes need some weight.")
            rows = rows.append_column(options["weight"], pa.array(weights))
        self.model_ = _fit_model(rows, options, classes.tolist())
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the model's decision for each row, as a label.

        Args:
            X: Rows with the columns that `fit` had. A blind model does not need the sensitive ones.

        Example:
            >>> print(classifier.predict([[0, 6, 4]]))
            ['approved']
        """
        gets_second_class = self._gets_second_class(self._score_rows(X))
        return np.asarray(self.classes_[gets_second_class.astype(int)])

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return each row's distance from its own cutoff: above 0 exactly where `predict` gives `classes_[1]`.

        Args:
            X: Rows, as for `predict`.

        Example:
            >>> print(classifier.classes_[1], classifier.decision_function([[0, 0, 0]]) > 0)
            denied [ True]
        """
        scored = self._score_rows(X)
        # A row on the cutoff needs a sign too.
        distance = np.maximum(np.abs(scored["fair_margin"].to_numpy()), np.finfo(float).tiny)
        return np.asarray(np.where(self._gets_second_class(scored), distance, -distance), dtype=float)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each row's probability of each label in `classes_`.

        These are not made fair: `predict` goes by cutoffs, and not by the likelier label.

        Args:
            X: Rows, as for `predict`.

        Example:
            >>> classifier.predict_proba([[0, 6, 4]]).shape
            (1, 2)
        """
        favorable = self._score_rows(X, probability=True)["fair_probability"].to_numpy()
        second_class = favorable if self._second_is_favorable() else 1 - favorable
        return np.column_stack([1 - second_class, second_class])

    def _favorable(self, y: Any, classes: list[Any]) -> object:
        """Return the favorable label that the parameters name, if they do."""
        favorable = self.favorable
        index = self.favorable_index
        if index is not None:
            if favorable is not None:
                raise _InputError("Pass favorable= or favorable_index=, not both.")
            if not isinstance(index, Integral) or index not in (0, 1):
                raise _InputError(f"favorable_index= must be 0 or 1, a position in {listing(classes)}, not {index!r}.")
            return classes[int(index)]
        # An ensemble hands its members an array of the labels' positions, which nothing tells from real labels.
        may_be_recoded = isinstance(y, np.ndarray) and y.dtype == np.intp and classes == [0, 1]
        if may_be_recoded and str(favorable) in ("0", "1", "0.0", "1.0"):
            message = (
                f"favorable={favorable!r} may not be the label that you mean, because y is an array of 0 and 1. "
                f"{_RECODING_ADVICE} If your own labels are 0 and 1, that is favorable_index={float(favorable):.0f}."
            )
            warnings.warn(message, FairSQLWarning, stacklevel=3)
        return favorable

    def _second_is_favorable(self) -> bool:
        second = self.classes_.tolist()[1]
        favorable = self.model_.favorable
        if isinstance(second, str):
            return second.strip() == str(favorable).strip()
        return bool(second == favorable)

    def _gets_second_class(self, scored: pa.Table) -> NDArray[np.bool_]:
        return np.asarray(scored["fair_decision"].to_numpy() == self._second_is_favorable())

    def _score_rows(self, X: Any, *, probability: bool = False) -> pa.Table:
        """Return the model's output columns. A label cannot carry a status, so doubtful rows draw a warning."""
        check_is_fitted(self, "model_")
        rows = self._rows(X, fitting=False)
        with duckdb.connect() as con:  # which keeps the rows in order
            scored = self.model_.predict(con, rows, keep=(), probability=probability).to_arrow_table()
        if undecided := scored["fair_decision"].null_count:
            raise _InputError(
                f"The model never saw the group of {undecided:,} of these rows, so it has no cutoff for them. Fit on "
                "rows of every group, or use model_.predict, which leaves them undecided."
            )
        statuses = Counter(scored["fair_status"].to_pylist())
        if doubtful := [f"{statuses[status]:,} {status}" for status in DOUBTS if statuses[status]]:
            message = (
                f"Some of these {len(scored):,} rows are unlike the training rows, and still got a decision: "
                f"{', '.join(doubtful)}. model_.predict gives the status of each, and its undecided= option leaves "
                "such rows to a person."
            )
            warnings.warn(message, FairSQLWarning, stacklevel=3)
        return scored

    def _rows(self, X: Any, *, fitting: bool) -> pa.Table:
        """Return `X` as an Arrow table, after scikit-learn's checks of its columns."""
        kind = frames.frame_kind(X)
        if kind is None or kind not in frames.IN_MEMORY:
            array = check_array(X, dtype=None, ensure_all_finite=False, estimator=self, input_name="X")
            columns = [pa.array(column, from_pandas=True) for column in array.T]
        else:
            # An index is no feature here, whatever its name.
            rows, column_errors = frames.to_arrow(X.reset_index(drop=True) if kind == "pandas.DataFrame" else X, kind)
            if column_errors:
                raise _InputError(next(iter(column_errors.values())))
            if all(isinstance(name, str) for name in getattr(X, "column_names", X.columns)):
                if fitting or rows.column_names != self._names_without_sensitive():
                    validate_data(self, X, reset=fitting, skip_check_array=True)
                return rows
            columns = rows.columns

        if not fitting and len(self._names_without_sensitive()) == len(columns) < self.n_features_in_:
            names = self._names_without_sensitive()
            left_out = listing(name for name in self._names_in_training() if name not in names)
            message = (
                f"X has no column names and fewer columns than in fit, so it is taken to lack {left_out}, which this "
                "model does not read. To be sure, fit and predict with DataFrames, or keep every column."
            )
            warnings.warn(message, FairSQLWarning, stacklevel=4)
            return pa.table(columns, names=names)
        validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)
        return pa.table(columns, names=self._names_in_training())

    def _names_in_training(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)]))

    def _names_without_sensitive(self) -> list[str]:
        """Return the names in training, without those of the sensitive columns that the model does not read."""
        rule = self.model_._fitted.rule
        unread = set(rule.groups.names) - {column.name for column in rule.columns}
        return [name for name in self._names_in_training() if name not in unread]


def _two_classes(labels: NDArray[Any]) -> NDArray[Any]:
    """Return the two different labels, sorted."""
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    classes = np.unique(labels)
    if len(classes) != 2:
        shown = "one class" if len(classes) == 1 else listing(classes.tolist())
        raise _InputError(f"Only binary classification is supported, and y has {shown}.")
    return classes


def _fit_model(rows: pa.Table, options: dict[str, Any], classes: list[object]) -> Model:
    """Call `fairsql.fit`. Where it cannot tell the favorable label, take the second, as scikit-learn would."""
    try:
        with duckdb.connect() as con:
            return api.fit(con, rows, **options)
    except FairSQLError as error:
        unclear = error if isinstance(error, UnclearRoleError) else error.__context__
        if not isinstance(unclear, UnclearRoleError):
            may_be_recoded = classes == [0, 1] and str(error).startswith("favorable=")
            raise _InputError(f"{error} {_RECODING_ADVICE}" if may_be_recoded else str(error)) from error
        if "favorable" not in unclear.naming:
            raise _InputError(f"{unclear.problem} Name it, as in FairClassifier({keywords(unclear.naming)})") from None
    first, second = classes
    message = f"Took {second!r} as the favorable outcome. If it is bad, pass favorable={first!r}."
    warnings.warn(message, FairSQLWarning, stacklevel=3)
    return _fit_model(rows, options | {"favorable": second}, classes)


def _unused_name(name: str, rows: pa.Table) -> str:
    """Return a name for a further column. A label that is among the columns under its own name is refused."""
    taken = set(map(str.lower, rows.column_names))
    if name.lower() in taken and name not in ("y", "sample_weight"):
        raise _InputError(f"X has the column {name!r}, which is also the name of y. Drop it from X.")
    while name.lower() in taken:
        name += "_"
    return name


def _positions_as_names(sensitive: Any, names: Sequence[str]) -> Any:
    if sensitive is None or isinstance(sensitive, str):
        return sensitive
    columns = []
    for column in [sensitive] if isinstance(sensitive, Integral) else sensitive:
        if isinstance(column, Integral) and not -len(names) <= int(column) < len(names):
            raise _InputError(f"sensitive={column} is not a position in X, which has {len(names)} columns.")
        columns.append(names[int(column)] if isinstance(column, Integral) else column)
    return columns
