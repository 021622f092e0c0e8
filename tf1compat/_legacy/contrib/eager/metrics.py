"""Metrics that are called with each batch, and then asked for their result."""

import re
from typing import Any, List, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.summaries import scalar


class Metric:
    """A subclass makes variables in `build`, updates them in `call` and reads them in `result`."""

    def __init__(self, name: Optional[str] = None, use_global_variables: bool = False) -> None:
        name = name or type(self).__name__
        stem = re.sub("[^A-Za-z0-9.]", "_", name)
        with tf.variable_scope(None, stem, use_resource=True) as self._scope:
            self.name = name + self._scope.name.rpartition(stem)[2]
        self.variables: List[Any] = []
        self._starts: List[Any] = []
        self._is_built = False
        kind = tf.GraphKeys.GLOBAL_VARIABLES if use_global_variables else tf.GraphKeys.LOCAL_VARIABLES
        self._collections = [kind, tf.GraphKeys.METRIC_VARIABLES]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self._is_built:
            with tf.variable_scope(self._scope):
                self.build(*args, **kwargs)
            self._is_built = True
        # In a graph, only a function makes its outputs wait for the updates beside them.
        return (self.call if tf.executing_eagerly() else tf.function(self.call, autograph=False))(*args, **kwargs)

    def build(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("A Metric must implement build.")

    def call(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("A Metric must implement call.")

    def result(self) -> Any:
        raise NotImplementedError("A Metric must implement result.")

    def add_variable(self, name: str, shape: Any = None, dtype: Any = None, initializer: Any = None) -> Any:
        collections = None if tf.executing_eagerly() else self._collections
        variable = tf.get_variable(name, shape, dtype, initializer, trainable=False, collections=collections)
        self.variables.append(variable)
        self._starts.append(variable.read_value() if tf.executing_eagerly() else variable.initial_value)
        return variable

    def init_variables(self) -> Any:
        return tf.group(*map(tf.assign, self.variables, self._starts))


class Mean(Metric):
    def __init__(self, name: Optional[str] = None, dtype: Any = tf.float64, use_global_variables: bool = False) -> None:
        super().__init__(name, use_global_variables)
        self.dtype = dtype

    def build(self, *args: Any, **kwargs: Any) -> None:
        self.numer, self.denom = (
            self.add_variable(name, (), self.dtype, tf.zeros_initializer) for name in ("numer", "denom")
        )

    def call(self, values: Any, weights: Any = None) -> Any:
        if weights is None:
            count, values = tf.cast(tf.size(values), self.dtype), tf.reduce_sum(values)
        else:
            count = tf.cast(weights, self.dtype)
            values = tf.cast(values, self.dtype) * count
        self.numer.assign_add(tf.cast(tf.reduce_sum(values), self.dtype))
        self.denom.assign_add(tf.reduce_sum(count))
        return values if weights is None else (values, count)

    def result(self, write_summary: bool = True) -> Any:
        mean = self.numer / self.denom
        if write_summary:
            scalar(self.name, mean)
        return mean


class Accuracy(Mean):
    def __init__(self, name: Optional[str] = None, dtype: Any = tf.float64) -> None:
        super().__init__(name, dtype)

    def _comparable(self, labels: Any, predictions: Any) -> Any:
        return labels, predictions

    def call(self, labels: Any, predictions: Any, weights: Any = None) -> Any:  # type: ignore[override]
        pair = self._comparable(labels, predictions)
        with tf.control_dependencies(
            [tf.assert_equal(*map(tf.shape, pair), message="shapes of labels and predictions")]
        ):
            super().call(tf.cast(tf.equal(*pair), self.dtype), weights)
        return pair if weights is None else (*pair, weights)


class CategoricalAccuracy(Accuracy):
    def _comparable(self, labels: Any, predictions: Any) -> Any:
        return tf.argmax(labels, -1), tf.argmax(predictions, -1)


class SparseAccuracy(Accuracy):
    def _comparable(self, labels: Any, predictions: Any) -> Any:
        return tf.cast(labels, tf.int64), tf.argmax(predictions, -1)


class BinaryAccuracy(Accuracy):
    def __init__(self, threshold: Any, name: Optional[str] = None, dtype: Any = tf.float64) -> None:
        super().__init__(name, dtype)
        self.threshold = threshold

    def _comparable(self, labels: Any, predictions: Any) -> Any:
        return tf.cast(labels, tf.bool), tf.greater(predictions, self.threshold)
