"""The little of scikit-learn that contrib carried, and the inputs and checks that tests of estimators import."""

from typing import Any, Dict, List, Optional, Sequence, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn.datasets import Dataset, load_iris
from tf1compat._types import Tensor
from tf1compat.errors import InvalidValueError

Inputs = Tuple[Dict[str, Tensor], Tensor]


def accuracy_score(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    return np.mean(y_true == y_pred)


def mean_squared_error(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    return np.mean(np.square(np.squeeze(y_true) - np.squeeze(y_pred)))


def train_test_split(
    *arrays: np.ndarray,
    test_size: float = 0.25,
    train_size: Optional[float] = None,
    random_state: Optional[int] = None,
) -> Tuple[np.ndarray, ...]:
    """Seeds NumPy's global generator, as on 1.15."""
    np.random.seed(random_state)
    count, share = len(arrays[0]), 1 - test_size if train_size is None else train_size
    halves = np.split(np.random.permutation(count), [int(share * count)])
    return tuple(array.take(rows, axis=0) for array in arrays for rows in halves)


def get_quantile_based_buckets(feature_values: Sequence[float], num_buckets: int) -> List[float]:
    return list(np.percentile(feature_values, np.linspace(0, 100, num_buckets + 2)[1:-1]))


def prepare_iris_data_for_logistic_regression() -> Dataset:
    sizes, species = load_iris()
    return Dataset(sizes[species < 2], species[species < 2])


def _as_inputs(table: Dataset) -> Inputs:
    return {"feature": tf.constant(table.data, tf.float32)}, tf.constant(table.target[:, None], tf.int32)


def iris_input_multiclass_fn() -> Inputs:
    return _as_inputs(load_iris())


def iris_input_logistic_fn() -> Inputs:
    return _as_inputs(prepare_iris_data_for_logistic_regression())


def assert_estimator_contract(tester: Any, estimator_class: type) -> None:
    for name in "config evaluate export fit get_variable_names get_variable_value model_dir predict".split():
        tester.assertIn(name, dir(estimator_class))


def assert_in_range(min_value: float, max_value: float, key: str, metrics: Dict[str, float]) -> None:
    if not min_value <= metrics[key] <= max_value:
        raise InvalidValueError(f"{key} is {metrics[key]}, outside of [{min_value}, {max_value}].")
