"""scikit-learn's removed functions and classes, and an adapter for the arguments of 0.19."""

import inspect
from typing import Mapping, Optional

import numpy as np

from tf1compat._catalog.python_names import defaults
from tf1compat._neighbours import era, sklearn_splits
from tf1compat._neighbours.kinds import Argument, Array, ArrayLike, Function, Namespace, Note
from tf1compat._neighbours.optional import needed

_base = needed("sklearn.base")

_RENAMED = {
    "affinity": "metric",
    "base_estimator": "estimator",
    "fit_params": "params",
    "n_iter": "max_iter",
    "n_topics": "n_components",
    "probas_pred": "y_score",
    "sparse": "sparse_output",
}
#: Arguments that are gone, and the values of theirs that ask for what happens anyway. None stands for any.
_IDLE: Namespace = {
    "categorical_features": ["all"],
    "iid": [False],
    "min_impurity_split": [None],
    "multi_class": ["auto", "multinomial"],
    "n_jobs": None,
    "n_values": ["auto"],
    "normalize": [False],
    "precompute_distances": None,
    "presort": None,
}
#: The order of the arguments that can now only be named.
_POSITIONAL = {
    "KFold": "n_splits shuffle random_state",
    "MinMaxScaler": "feature_range copy",
    "StratifiedKFold": "n_splits shuffle random_state",
    "classification_report": "y_true y_pred labels target_names sample_weight digits",
    "compute_class_weight": "class_weight classes y",
    "confusion_matrix": "y_true y_pred labels sample_weight",
    "label_binarize": "y classes neg_label pos_label",
    "normalize": "X norm axis copy",
    "precision_recall_curve": "y_true probas_pred pos_label",
    "roc_curve": "y_true y_score pos_label",
    "scale": "X axis with_mean with_std",
}
_RELEASE = tuple(int(part) for part in needed("sklearn").__version__.split(".")[:2])


def _old_values(name: str, options: Namespace) -> None:
    """Settings that are spelled otherwise now, or are refused where they were ignored."""
    if name.endswith("KFold") and not options.get("shuffle"):
        options.pop("random_state", None)
    if name in ("Perceptron", "SGDClassifier", "SGDRegressor") and "n_iter" in options:
        options["tol"] = None  # it ran exactly that many epochs
    if name == "LogisticRegression" and options.get("penalty") == "l1":
        options.setdefault("solver", "liblinear")
    if name == "LinearRegression":
        options.pop("normalize", None)  # without a penalty, the scale of a feature does not matter
    if name == "compute_class_weight" and "classes" in options:
        options["classes"] = np.asarray(options["classes"])
    if _RELEASE >= (1, 1):
        spellings = {"log": "log_loss", "ls": "squared_error", "mse": "squared_error", "squared_loss": "squared_error"}
        for key in options.keys() & {"criterion", "loss"}:
            options[key] = spellings.get(options[key], options[key])
        if options.get("max_features") == "auto":
            options["max_features"] = "sqrt" if name.endswith("Classifier") else None


def _old_folds(count: int, by_position: Mapping[str, object], options: Namespace) -> object:
    is_classifier = _base.is_classifier({**by_position, **options}.get("estimator"))
    return sklearn_splits.ClassByClassIfPossible(count) if is_classifier else count


def old_arguments(real: Function, note: Note) -> Function:
    taken = inspect.signature(real).parameters
    order = _POSITIONAL.get(real.__name__, "").split()
    path = ".".join([*real.__module__.split(".")[:2], real.__name__])

    def adapted(*arguments: object, **options: Argument) -> object:
        if len(arguments) <= len(order):
            arguments, options = (), {**dict(zip(order, arguments)), **options}
        _old_values(real.__name__, options)
        old = era.old_defaults(path, _RELEASE, len(arguments), options)
        deals_folds = old.pop(defaults.FOLDS, False) is None
        if old:
            note(f"has the defaults of the code's time for {', '.join(old)}")
            options.update(old)
        if deals_folds:
            return sklearn_splits.ClassByClass(*arguments, **options)
        if isinstance(options.get("cv"), int) and era.is_before(defaults.SKLEARN_0_22[1]):
            options["cv"] = _old_folds(
                options["cv"], inspect.signature(real).bind_partial(*arguments).arguments, options
            )
        for name in options.keys() - taken.keys():
            note(f"takes `{name}`")
            if _RENAMED.get(name) in taken:
                options[_RENAMED[name]] = options.pop(name)
            elif name in _IDLE and options[name] in (_IDLE[name] or [options[name]]):
                del options[name]
            elif name == "n_values" and np.ndim(options[name]) == 1:
                options["categories"] = [np.arange(count) for count in options.pop(name)]
            elif name == "penalty" and options[name] in ("l1", "l2"):
                options["l1_ratio"] = float(options.pop(name) == "l1")
        return real(*arguments, **options)

    return adapted


def linear_assignment(X: ArrayLike) -> Array:
    """Where several assignments cost the same, the old function may have chosen another."""
    return np.column_stack(needed("scipy.optimize").linear_sum_assignment(np.atleast_2d(X))).astype(int)


def jaccard_similarity_score(
    y_true: ArrayLike, y_pred: ArrayLike, normalize: bool = True, sample_weight: ArrayLike = None
) -> float:
    """For one label to a sample, it was the accuracy."""
    if not needed("sklearn.utils.multiclass").is_multilabel(y_true):
        return needed("sklearn.metrics").accuracy_score(
            y_true, y_pred, normalize=normalize, sample_weight=sample_weight
        )
    true, predicted = (np.asarray(y.todense() if hasattr(y, "todense") else y) != 0 for y in (y_true, y_pred))
    either = (true | predicted).sum(1)
    scores = np.where(either, (true & predicted).sum(1) / np.maximum(either, 1), 1.0)
    weights = np.ones(len(scores)) if sample_weight is None else np.asarray(sample_weight)
    return scores @ weights / (weights.sum() if normalize else 1)


def RandomizedPCA(
    n_components: Optional[int] = None, copy: bool = True, iterated_power: int = 2, **options: object
) -> object:
    pca = needed("sklearn.decomposition").PCA
    return pca(n_components, copy=copy, iterated_power=iterated_power, svd_solver="randomized", **options)


class Imputer(_base.TransformerMixin, _base.BaseEstimator):  # type: ignore[name-defined]
    def __init__(
        self, missing_values: object = "NaN", strategy: str = "mean", axis: int = 0, verbose: int = 0, copy: bool = True
    ) -> None:
        self.missing_values, self.strategy, self.axis = missing_values, strategy, axis
        self.verbose, self.copy = verbose, copy

    def _imputer(self) -> Argument:
        missing = np.nan if self.missing_values == "NaN" else self.missing_values
        return needed("sklearn.impute").SimpleImputer(missing_values=missing, strategy=self.strategy, copy=self.copy)

    @staticmethod
    def _floats(X: Argument) -> Array:
        values = X if hasattr(X, "tocsr") else np.asarray(X)
        return values if values.dtype.kind == "f" else values.astype(float)

    def fit(self, X: ArrayLike, y: object = None) -> "Imputer":
        if self.axis == 0:
            self.imputer_ = self._imputer().fit(self._floats(X))
            self.statistics_ = self.imputer_.statistics_
        return self

    def transform(self, X: ArrayLike) -> Array:
        values = self._floats(X)
        if self.axis == 0:
            return self.imputer_.transform(values)
        filled = self._imputer().fit_transform(values.T).T
        if filled.shape != values.shape:
            raise ValueError("Some rows only contain missing values")
        return filled
