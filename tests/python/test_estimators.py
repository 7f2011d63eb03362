"""The estimators keep scikit-learn's contract."""

import pickle

import numpy as np
import pytest
from mlpsweep import TunedClassifier, TunedRegressor
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@parametrize_with_checks([TunedClassifier("quick"), TunedRegressor("quick")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_pipeline_is_cross_validated():
    pipeline = make_pipeline(StandardScaler(), TunedClassifier(effort="quick"))
    assert cross_val_score(pipeline, *load_wine(return_X_y=True), cv=3).mean() > 0.9


def test_a_frame_with_labels_and_gaps_needs_no_preparation(table):
    x, y = table.iloc[:, :4], table["mass"]
    fitted = clone(TunedRegressor("quick", settings={"hidden": 16})).fit(x[:180], y[:180])
    assert fitted.score(x[180:], y[180:]) > 0.5
    assert list(fitted.feature_names_in_) == list(x) and fitted.answer_["hidden"] == 16
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(x), fitted.predict(x))
