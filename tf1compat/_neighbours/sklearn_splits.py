"""`sklearn.cross_validation`, `grid_search` and `learning_curve`.

A splitter of those days was given its data's size or labels when it was made, and was then iterated over.
"""

import collections
import inspect
from typing import Iterator, List, Optional, Tuple

import numpy as np

from tf1compat._neighbours import era
from tf1compat._neighbours.kinds import Argument, Array, ArrayLike, Function, Namespace
from tf1compat._neighbours.optional import needed

_selection = needed("sklearn.model_selection")
_utils = needed("sklearn.utils")
_base = needed("sklearn.base")

Split = Tuple[Array, Array]
train_test_split, ParameterGrid = _selection.train_test_split, _selection.ParameterGrid
ParameterSampler = _selection.ParameterSampler


class _Splits:
    """Today's splitter, bound to its data."""

    def __init__(self, splitter: Argument, n: int, y: ArrayLike = None, labels: ArrayLike = None) -> None:
        self._splitter, self.n, self._data = splitter, int(n), (np.empty((int(n), 0)), y, labels)

    def __iter__(self) -> Iterator[Split]:
        return self._splitter.split(*self._data)

    def __len__(self) -> int:
        return self._splitter.get_n_splits(*self._data)


class _Folds(_Splits):
    """Each sample has its fold, which is drawn once."""

    def __init__(self, test_fold: ArrayLike) -> None:
        super().__init__(_selection.PredefinedSplit(test_fold), len(test_fold))
        self.test_folds, self.n_folds = np.asarray(test_fold), len(self)


PredefinedSplit = _Folds


def _deal(n: int, n_folds: int, shuffle: bool, random_state: object) -> Array:
    folds = np.empty(n, int)
    splitter = _selection.KFold(n_folds, shuffle=bool(shuffle), random_state=random_state if shuffle else None)
    for fold, (_, test) in enumerate(splitter.split(folds)):
        folds[test] = fold
    return folds


class KFold(_Folds):
    def __init__(self, n: int, n_folds: int = 3, shuffle: bool = False, random_state: object = None) -> None:
        super().__init__(_deal(int(n), n_folds, shuffle, random_state))


def _deal_classes(y: Array, n_folds: int, shuffle: bool, random_state: object) -> Array:
    """Each class is dealt by itself, which today's splitter does not do."""
    classes, sizes = np.unique(y, return_counts=True)
    if sizes.max() < n_folds:
        raise ValueError(f"No class has the {n_folds} members that {n_folds} folds need.")
    folds = np.empty(len(y), int)
    for label, size in zip(classes, sizes):
        folds[y == label] = _deal(max(size, n_folds), n_folds, shuffle, random_state)[:size]
    return folds


class StratifiedKFold(_Folds):
    def __init__(self, y: ArrayLike, n_folds: int = 3, shuffle: bool = False, random_state: object = None) -> None:
        self.y = np.asarray(y)
        super().__init__(_deal_classes(self.y, n_folds, shuffle, _utils.check_random_state(random_state)))


def _has_classes(y: ArrayLike) -> bool:
    return y is not None and needed("sklearn.utils.multiclass").type_of_target(y) in ("binary", "multiclass")


class ClassByClass(_selection.StratifiedKFold):  # type: ignore[name-defined]
    """`model_selection.StratifiedKFold` before 0.22."""

    def _make_test_folds(self, X: ArrayLike, y: ArrayLike = None) -> Array:
        if not _has_classes(y):
            return super()._make_test_folds(X, y)  # to refuse it
        # From 0.19 to 0.20, each class was shuffled from the same seed.
        reseeds = era.is_before("2019-05-10") and not era.is_before("2017-08-11")
        draws = self.random_state if reseeds else _utils.check_random_state(self.random_state)
        return _deal_classes(np.ravel(y), self.n_splits, self.shuffle, draws)


class ClassByClassIfPossible(ClassByClass):
    """What a number of folds meant for a classifier."""

    def split(self, X: ArrayLike, y: ArrayLike = None, groups: ArrayLike = None) -> Iterator[Split]:
        return super().split(X, y) if _has_classes(y) else _selection.KFold(self.n_splits).split(X)


def _shuffling(kind: str, n_iter: int, test_size: object, train_size: object, random_state: object) -> object:
    return getattr(_selection, kind)(n_iter, test_size=test_size, train_size=train_size, random_state=random_state)


class ShuffleSplit(_Splits):
    def __init__(
        self, n: int, n_iter: int = 10, test_size: object = 0.1, train_size: object = None, random_state: object = None
    ) -> None:
        super().__init__(_shuffling("ShuffleSplit", n_iter, test_size, train_size, random_state), n)
        self.n_iter = n_iter


class StratifiedShuffleSplit(_Splits):
    def __init__(
        self,
        y: ArrayLike,
        n_iter: int = 10,
        test_size: object = 0.1,
        train_size: object = None,
        random_state: object = None,
    ) -> None:
        super().__init__(_shuffling("StratifiedShuffleSplit", n_iter, test_size, train_size, random_state), len(y), y)
        self.n_iter = n_iter


def LabelShuffleSplit(
    labels: ArrayLike, n_iter: int = 5, test_size: object = 0.2, train_size: object = None, random_state: object = None
) -> _Splits:
    splitter = _shuffling("GroupShuffleSplit", n_iter, test_size, train_size, random_state)
    return _Splits(splitter, len(labels), labels=labels)


def LabelKFold(labels: ArrayLike, n_folds: int = 3) -> _Splits:
    return _Splits(_selection.GroupKFold(n_folds), len(labels), labels=labels)


def LeaveOneOut(n: int) -> _Splits:
    return _Splits(_selection.LeaveOneOut(), n)


def LeavePOut(n: int, p: int) -> _Splits:
    return _Splits(_selection.LeavePOut(p), n)


def LeaveOneLabelOut(labels: ArrayLike) -> _Splits:
    return _Splits(_selection.LeaveOneGroupOut(), len(labels), labels=labels)


def LeavePLabelOut(labels: ArrayLike, p: int) -> _Splits:
    return _Splits(_selection.LeavePGroupsOut(p), len(labels), labels=labels)


def check_cv(cv: Argument, X: ArrayLike = None, y: ArrayLike = None, classifier: bool = False) -> Argument:
    if cv is not None and not isinstance(cv, (int, np.integer)):
        return cv
    if classifier and _has_classes(y):
        return StratifiedKFold(np.ravel(y), cv or 3)
    return KFold(X.shape[0] if hasattr(X, "shape") else len(X), cv or 3)


def _scoring(name: object) -> object:
    losses = ("log_loss", "mean_absolute_error", "mean_squared_error", "median_absolute_error")
    return f"neg_{name}" if name in losses else name


def _validating(name: str, names: str) -> Function:
    real = getattr(_selection, name)

    def function(estimator: object, X: ArrayLike, y: ArrayLike = None, *arguments: object, **options: object) -> Array:
        options.update(zip(names.split(), arguments))
        options["cv"] = check_cv(options.get("cv"), X, y, _base.is_classifier(estimator))
        if "scoring" in options:
            options["scoring"] = _scoring(options["scoring"])
        if "fit_params" in options and "params" in inspect.signature(real).parameters:
            options["params"] = options.pop("fit_params")
        return real(estimator, X, y, **options)

    return function


cross_val_score = _validating("cross_val_score", "scoring cv n_jobs verbose fit_params")
cross_val_predict = _validating("cross_val_predict", "cv n_jobs verbose fit_params")
learning_curve = _validating("learning_curve", "train_sizes cv scoring")
validation_curve = _validating("validation_curve", "param_name param_range cv scoring")

GridScore = collections.namedtuple("GridScore", ["parameters", "mean_validation_score", "cv_validation_scores"])


class GridSearchCV(_selection.GridSearchCV):  # type: ignore[name-defined]
    """Three folds unless told otherwise, each weighted by its size, and the results in `grid_scores_`."""

    def __init__(
        self,
        estimator: object,
        param_grid: object,
        scoring: object = None,
        fit_params: Optional[Namespace] = None,
        n_jobs: int = 1,
        iid: bool = True,
        refit: bool = True,
        cv: object = None,
        verbose: int = 0,
        pre_dispatch: object = "2*n_jobs",
        error_score: object = "raise",
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def _candidates(self) -> List[Namespace]:
        return list(ParameterGrid(self.param_grid))

    def fit(self, X: ArrayLike, y: ArrayLike = None) -> "GridSearchCV":
        cv = check_cv(self.cv, X, y, _base.is_classifier(self.estimator))
        splits = list(cv.split(X, y) if hasattr(cv, "split") else cv)
        candidates = self._candidates()
        grid = [{name: [value] for name, value in candidate.items()} for candidate in candidates]
        shared = {name: getattr(self, name) for name in ("error_score", "n_jobs", "pre_dispatch", "verbose")}
        search = _selection.GridSearchCV(
            self.estimator, grid, scoring=_scoring(self.scoring), cv=splits, refit=False, **shared
        )
        search.fit(X, y, **(self.fit_params or {}))
        scores = np.transpose([search.cv_results_[f"split{index}_test_score"] for index in range(len(splits))])
        means = np.average(scores, 1, [len(test) for _, test in splits] if self.iid else None)
        self.grid_scores_ = list(map(GridScore, candidates, means, scores))
        self.best_params_, self.best_score_, _ = self.grid_scores_[np.nanargmax(means)]
        self.scorer_, self.multimetric_ = search.scorer_, False
        if self.refit:
            self.best_estimator_ = _base.clone(self.estimator).set_params(**self.best_params_)
            self.best_estimator_.fit(X, y, **(self.fit_params or {}))
        return self


class RandomizedSearchCV(GridSearchCV):
    def __init__(
        self,
        estimator: object,
        param_distributions: object,
        n_iter: int = 10,
        scoring: object = None,
        fit_params: Optional[Namespace] = None,
        n_jobs: int = 1,
        iid: bool = True,
        refit: bool = True,
        cv: object = None,
        verbose: int = 0,
        pre_dispatch: object = "2*n_jobs",
        random_state: object = None,
        error_score: object = "raise",
    ) -> None:
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def _candidates(self) -> List[Namespace]:
        return list(ParameterSampler(self.param_distributions, self.n_iter, random_state=self.random_state))
