"""Defaults that changed without an error. Which value a call means depends on when its code was written."""

from typing import Dict, List, NamedTuple, Tuple


class Default(NamedTuple):
    argument: str
    old: object
    since: Tuple[int, ...]
    date: str  # of that release
    #: Its place among the positional arguments, where it still has one.
    position: int = 99
    #: The release that dropped the argument, so that the old value cannot be given.
    until: Tuple[int, ...] = ()


RESIZE = "PIL.Image.Image.resize"
#: In the place of an argument: the way in which classes are dealt to folds.
FOLDS = "<folds>"
DEFAULTS: Dict[str, List[Default]] = {}


def _changed(module: str, names: str, default: Default) -> None:
    for name in names.split():
        DEFAULTS.setdefault(f"{module}.{name}", []).append(default)


SKLEARN_0_22 = ((0, 22), "2019-12-03")
_SKLEARN_1_2 = ((1, 2), "2022-12-08")
_SKLEARN_1_4 = ((1, 4), "2024-01-18")

# fmt: off
_changed("PIL.Image.Image", "resize", Default("resample", 0, (7,), "2020-01-02", 1))
_changed("pandas", "concat", Default("sort", True, (1,), "2020-01-29"))
_changed("sklearn.linear_model", "LogisticRegression", Default("solver", "liblinear", *SKLEARN_0_22))
_changed("sklearn.linear_model", "LogisticRegression LogisticRegressionCV",
         Default("multi_class", "ovr", *SKLEARN_0_22, until=(1, 8)))
_changed("sklearn.svm", "NuSVC NuSVR OneClassSVM SVC SVR", Default("gamma", "auto", *SKLEARN_0_22))
_changed("sklearn.ensemble", """ExtraTreesClassifier ExtraTreesRegressor RandomForestClassifier RandomForestRegressor
    RandomTreesEmbedding""", Default("n_estimators", 10, *SKLEARN_0_22, 0))
for _module in ("sklearn.metrics", "sklearn.metrics.cluster"):
    _changed(_module, "normalized_mutual_info_score", Default("average_method", "geometric", *SKLEARN_0_22))
    _changed(_module, "adjusted_mutual_info_score", Default("average_method", "max", *SKLEARN_0_22))
_changed("sklearn.model_selection", """GridSearchCV RandomizedSearchCV cross_val_predict cross_val_score cross_validate
    learning_curve validation_curve""", Default("cv", 3, *SKLEARN_0_22))
_changed("sklearn.model_selection", "GroupKFold KFold StratifiedKFold TimeSeriesSplit",
         Default("n_splits", 3, *SKLEARN_0_22, 0))
_changed("sklearn.model_selection", "StratifiedKFold", Default(FOLDS, None, *SKLEARN_0_22))
_changed("sklearn.manifold", "TSNE", Default("init", "random", *_SKLEARN_1_2))
_changed("sklearn.manifold", "TSNE", Default("learning_rate", 200.0, *_SKLEARN_1_2))
_changed("sklearn.cluster", "KMeans", Default("n_init", 10, *_SKLEARN_1_4))
_changed("sklearn.cluster", "MiniBatchKMeans", Default("n_init", 3, *_SKLEARN_1_4))
# fmt: on


def left_out(path: str, positional: int, keywords: List[str]) -> List[Default]:
    """Those on which a call leans."""
    return [row for row in DEFAULTS.get(path, ()) if row.position >= positional and row.argument not in keywords]
