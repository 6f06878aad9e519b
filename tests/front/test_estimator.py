"""The scikit-learn estimator."""

import doctest
import inspect

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import fairsql
from fairsql.sklearn import FairClassifier
from tests.support.expect import never_warns, refused, warns

pytestmark = pytest.mark.filterwarnings("ignore::fairsql.FairSQLWarning")


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    sex, pay, years = random.integers(0, 2, 600), random.normal(size=600), random.integers(0, 9, 600)
    X = pd.DataFrame({"sex": sex, "pay": pay, "years": years}, index=pd.Index(random.permutation(600), name="n"))
    return X, pd.Series(np.where(pay + years / 4 + sex + random.normal(size=600) > 1.5, "approved", "denied"))


def test_its_parameters_are_the_options_of_fit():
    options = inspect.signature(fairsql.fit).parameters
    wanted = {name: own.default for name, own in options.items() if name not in ("con", "table", "target", "progress")}
    assert FairClassifier().get_params() == wanted | {"favorable_index": None}
    assert all(f"\n    {name}: " in FairClassifier.__doc__ for name in FairClassifier().get_params())


@pytest.mark.slow
def test_the_examples_in_its_help():
    methods = (
        FairClassifier.fit,
        FairClassifier.predict,
        FairClassifier.decision_function,
        FairClassifier.predict_proba,
    )
    text = "\n\n".join(inspect.getdoc(member) for member in (FairClassifier, *methods))
    examples = doctest.DocTestParser().get_doctest(text, {}, "FairClassifier", None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert attempted and not failed


@pytest.mark.slow
def test_it_decides_as_the_model_does(con, people):
    X, y = people
    fitted = FairClassifier(rate=0.3).fit(X, y)
    rows = X.reset_index(drop=True).assign(y=y)
    model = fairsql.fit(con, rows, rate=0.3)
    scored = model.predict(con, rows, probability=True).df()
    assert (fitted.model_.id, fitted.classes_.tolist()) == (model.id, ["approved", "denied"])
    assert fitted.predict(X).tolist() == scored["fair_prediction"].tolist()
    assert fitted.predict_proba(X)[:, 0] == pytest.approx(scored["fair_probability"].to_numpy())
    assert roc_auc_score(y == "denied", fitted.decision_function(X)) > 0.7
    with refused("never saw the group of 600"):
        fitted.predict(X.assign(sex=7))


@pytest.mark.slow
def test_weights_count_as_repeats_and_an_unclear_label_is_named(people):
    X, y = people
    times, codes = np.arange(600) % 3 + 1, np.where(y == "approved", 5, 3)
    with warns("Took 5 as the favorable outcome.*favorable=3"):
        weighted = FairClassifier(sensitive=0).fit(X.to_numpy(), codes, sample_weight=times)
    repeated = FairClassifier(sensitive="x0", favorable=5).fit(X.to_numpy().repeat(times, 0), codes.repeat(times))
    assert weighted.model_.id == repeated.model_.id


@pytest.mark.slow
def test_in_a_pipeline_cross_validation_and_a_grid_search(people):
    X, y = people
    pipeline = make_pipeline(SimpleImputer(), FairClassifier(sensitive=0))
    assert cross_val_score(pipeline, X, y, cv=3, scoring="roc_auc").min() > 0.7
    search = GridSearchCV(FairClassifier(), {"rate": [0.02, 0.5]}, cv=2, error_score="raise").fit(X, y)
    assert search.best_params_ == {"rate": 0.5}


@pytest.mark.slow_except("0")
@pytest.mark.parametrize("index", [0, 1])
def test_favorable_index_survives_the_recoding_of_an_ensemble(people, index):
    X, y = people
    codes = np.where(y == "approved", 1 + index, 2 - index)
    with never_warns("favorable"):
        ensemble = VotingClassifier([("fair", FairClassifier(favorable_index=index, rate=0.2))]).fit(X, codes)
    assert (ensemble.predict(X) == 1 + index).mean() == pytest.approx(0.2, abs=0.02)


def test_a_favorable_label_that_may_have_been_recoded(people):
    X, y = people
    codes = np.where(y == "approved", 1, 2)
    with warns("favorable=1 may not be the label that you mean.*favorable_index="):
        VotingClassifier([("fair", FairClassifier(favorable=1))]).fit(X, codes)
    with refused("favorable=2 never occurs.*favorable_index="):
        VotingClassifier([("fair", FairClassifier(favorable=2))]).fit(X, codes)
    with never_warns("favorable"):
        FairClassifier(favorable=1).fit(X, pd.Series(codes - 1))
    with refused("not both"):
        FairClassifier(favorable=1, favorable_index=0).fit(X, codes)
    with refused("must be 0 or 1, a position in 1, 2, not 2"):
        FairClassifier(favorable_index=2).fit(X, codes)


def test_rows_unlike_the_training_rows_draw_a_warning(people):
    X, y = people
    fitted = FairClassifier().fit(X, y)
    with never_warns():
        fitted.predict(X)
    with warns("these 600 rows.*600 mostly_missing") as caught:
        fitted.predict(X.assign(pay=np.nan, years=np.nan))
    assert caught[0].filename == __file__
    with warns("600 out_of_range"):
        fitted.predict_proba(X.assign(pay=1e6))


@pytest.mark.slow_except("nbns")
@pytest.mark.parametrize("options", [{"method": "nbns"}, {"blind": True}], ids=["nbns", "blind"])
def test_a_blind_model_decides_without_the_sensitive_column(people, options):
    X, y = people
    fitted = FairClassifier(**options).fit(X, y)
    decisions = fitted.predict(X).tolist()
    with never_warns():
        assert fitted.predict(X.drop(columns="sex")).tolist() == decisions
    with warns("taken to lack 'sex'"):
        assert fitted.predict(X.drop(columns="sex").to_numpy()).tolist() == decisions
    with pytest.raises(ValueError, match="pay"):
        fitted.predict(X.drop(columns="pay"))


class WithGroups(FairClassifier):
    """scikit-learn's checks bring no sensitive column, so the rows take turns, and the model is not to read it."""

    def _rows(self, X, *, fitting):
        rows = super()._rows(X, fitting=fitting)
        return rows.append_column("sex", pa.array(np.arange(len(rows)) % 2))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_checks():
    unsuited = {
        "check_sample_weight_equivalence_on_dense_data": "repeating rows changes whose turn it is",
        "check_sample_weights_list": "of ten rows that count three times, every feature tells the group",
    }
    estimator = WithGroups(method="nbns", sensitive="sex")
    results = check_estimator(estimator, on_fail=None, expected_failed_checks=unsuited)
    failed = {r["check_name"]: str(r["exception"])[:300] for r in results if r["status"] == "failed"}
    assert failed == {}
    assert sum(r["status"] == "passed" for r in results) > 40


@pytest.mark.slow
def test_probabilities_of_groups_are_balanced_and_never_decide():
    rng = np.random.default_rng(0)
    minority = rng.beta(0.3, 0.9, 4000)
    merit = rng.normal(size=4000)
    X = pd.DataFrame({"white": 1 - minority, "black": minority, "merit": merit, "area": rng.normal(minority, 0.3)})
    y = merit - minority + rng.normal(size=4000) > 0
    fitted = FairClassifier(inferred={"race": ["white", "black"]}, blind=True, min_impact_ratio=0.8).fit(X, y)
    assert fitted.model_.features == ("merit", "area")
    assert (fitted.predict(X) == fitted.predict(X.assign(white=X["black"], black=X["white"]))).all()
