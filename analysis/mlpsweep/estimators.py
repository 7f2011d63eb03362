"""`tune` as scikit-learn estimators."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from .training import tune


class _Tuned(BaseEstimator):  # type: ignore[misc]  # scikit-learn has no types.
    def __init__(
        self,
        effort: str = "normal",
        *,
        metric: str | None = None,
        plain: bool = False,
        threads: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.effort = effort
        self.metric = metric
        self.plain = plain
        self.threads = threads
        self.settings = settings

    def _tune(self, X: Any, y: Any, task: str) -> None:
        chosen: dict[str, Any] = {
            "effort": self.effort,
            "metric": self.metric,
            "threads": self.threads,
        }
        chosen |= {"plain": self.plain or None, "task": task}
        self.model_ = tune(X, y, **{**chosen, **(self.settings or {})})
        self.answer_ = self.model_.answer
        self.n_features_in_ = X.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(X, pd.DataFrame):
            self.feature_names_in_ = X.columns.to_numpy(object)

    def _training_table(self, X: Any, y: Any) -> Any:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        return _table(X, rows=2)

    def _new_table(self, X: Any) -> Any:
        check_is_fitted(self)
        X = _table(X, rows=1)
        named = isinstance(X, pd.DataFrame)
        if named and hasattr(self, "feature_names_in_"):
            return X
        if X.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return X.to_numpy() if named else X

    # scikit-learn asks for tags in the first way before version 1.6, and in the second since.
    def _more_tags(self) -> dict[str, bool]:
        return {"allow_nan": True, "multioutput": isinstance(self, RegressorMixin)}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = isinstance(self, RegressorMixin)
        return tags


def _table(X: Any, rows: int) -> Any:
    """A DataFrame with named columns keeps its types. Anything else must be numbers."""
    if isinstance(X, pd.DataFrame):
        if any(isinstance(name, str) for name in X.columns):
            return X
        if not all(map(pd.api.types.is_numeric_dtype, X.dtypes)):
            return X.to_numpy(object)
    # The option that lets NaN through has two names, by version. The reader checks for infinities.
    with config_context(assume_finite=True):
        return check_array(X, dtype=np.float64, ensure_min_samples=rows)


class TunedClassifier(ClassifierMixin, _Tuned):  # type: ignore[misc]
    """A classifier whose `fit` is `mlpsweep.tune`.

    `settings` holds any other keywords of `tune`. After fitting, `model_` is the `Model` and
    `answer_` its answer.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X = self._training_table(X, y)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        # The model sees each class as its index, so that no two labels are taken for one.
        self.classes_, indices = np.unique(y, return_inverse=True)
        self._tune(X, indices, "classify")
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        table = self._new_table(X)
        return self.model_.predict_proba(table)[:, np.argsort(self.model_.classes)]

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class TunedRegressor(RegressorMixin, _Tuned):  # type: ignore[misc]
    """A regressor, of one target or several, whose `fit` is `mlpsweep.tune`.

    `settings` holds any other keywords of `tune`. After fitting, `model_` is the `Model` and
    `answer_` its answer.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X = self._training_table(X, y)
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        self._tune(X, y, "regress")
        self._target_shape = y.shape[1:]
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        table = self._new_table(X)
        return self.model_.predict(table).reshape(-1, *self._target_shape)
