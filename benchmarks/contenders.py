"""What fairsql is measured against. Each returns its selection rate for each sex."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.naive_bayes import CategoricalNB

from benchmarks.data import FAVORABLE

_NOT_FEATURES = ("id", "race", "sex", "income")  # fairsql leaves out race, as protected


def read_dictionary_coded(path: Path) -> pa.Table:
    text = [field.name for field in pq.read_schema(path) if pa.types.is_string(field.type)]
    return pq.read_table(path, read_dictionary=text)


def fit_pandas_stack(frame: pd.DataFrame) -> tuple[ThresholdOptimizer, np.ndarray, np.ndarray]:
    """The fitted optimiser, with the feature and group codes that it takes."""

    def codes(column: pd.Series) -> np.ndarray:
        return column.cat.codes.to_numpy() + 1 if column.dtype == "category" else pd.factorize(column)[0] + 1

    x = np.column_stack([codes(frame[name]).astype(np.uint8) for name in frame if name not in _NOT_FEATURES])
    y, sex = (frame["income"] == FAVORABLE).to_numpy(np.int8), (frame["sex"] == "Male").to_numpy(np.int8)
    optimizer = ThresholdOptimizer(estimator=CategoricalNB().fit(x, y), prefit=True, predict_method="predict_proba")
    return optimizer.fit(x, y, sensitive_features=sex), x, sex


def pandas_stack_on(frame: pd.DataFrame) -> dict[str, float]:
    """scikit-learn's CategoricalNB and Fairlearn's ThresholdOptimizer, which picks the common rate itself."""
    optimizer, x, sex = fit_pandas_stack(frame)
    # The rates come from the first rows only, so that checking the result adds next to nothing to the time.
    x, sex = x[:100_000], sex[:100_000]
    selected = optimizer.predict(x, sensitive_features=sex, random_state=0)
    return {"Female": float(selected[sex == 0].mean()), "Male": float(selected[sex == 1].mean())}


def pandas_stack(path: Path) -> dict[str, float]:
    return pandas_stack_on(read_dictionary_coded(path).to_pandas())


def plain_numpy(path: Path) -> dict[str, float]:
    """AFFNB by hand, with one bin per value, which spares it the search for cuts."""
    table = read_dictionary_coded(path).unify_dictionaries()

    def codes(name: str) -> tuple[np.ndarray, list[str]]:
        column = table[name].combine_chunks()
        if not pa.types.is_dictionary(column.type):
            return column.to_numpy(), []
        return column.indices.fill_null(len(column.dictionary)).to_numpy(), column.dictionary.to_pylist()

    (sex, sexes), (income, incomes) = codes("sex"), codes("income")
    y = income == incomes.index(FAVORABLE)
    cell = (2 * sex + y).astype(np.intp)
    score = np.zeros(len(y), dtype=np.float32)
    for name in table.column_names:
        if name not in _NOT_FEATURES:
            index = 4 * codes(name)[0].astype(np.intp) + cell
            counts = np.bincount(index, minlength=index.max() // 4 * 4 + 4).reshape(-1, 2, 2)
            seen = np.count_nonzero(counts.any(axis=(1, 2)))
            likelihood = np.log((counts + 1) / (counts.sum(axis=0) + seen))
            score += np.repeat((likelihood[..., 1] - likelihood[..., 0]).astype(np.float32).ravel(), 2)[index]
    groups = {name: score[sex == code] for code, name in enumerate(sexes)}
    return {name: float((own >= np.quantile(own, 1 - y.mean())).mean()) for name, own in groups.items()}
