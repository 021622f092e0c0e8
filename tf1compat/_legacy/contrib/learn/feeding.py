"""Feeds the `x` and `y` that an estimator is given in place of an input_fn."""

import itertools
import operator
from collections import abc
from typing import Any, Callable, Dict, Iterator, Optional, Tuple

import numpy as np

from tf1compat._backend import tf
from tf1compat._legacy.contrib.learn.common import Data, InputFn, Tensors
from tf1compat._types import Feeds
from tf1compat.errors import InvalidValueError

Batch = Tuple[Data, Data]


def _is_frame(data: Data) -> bool:
    return hasattr(data, "columns") and hasattr(data, "iloc")


def _numbers(frame: Data) -> np.ndarray:
    others = {name: str(dtype) for name, dtype in frame.dtypes.items() if dtype.kind not in "biuf"}
    if others:
        raise InvalidValueError(f"The columns {others} are not numbers. Encode them, or use an input_fn.")
    return frame.values


def extract_pandas_data(data: Data) -> Data:
    return _numbers(data).astype(float) if _is_frame(data) else data


def extract_pandas_matrix(data: Data) -> Data:
    return data.values if _is_frame(data) else data


def extract_pandas_labels(labels: Data) -> Data:
    if _is_frame(labels) and len(labels.columns) > 1:
        raise InvalidValueError(f"A DataFrame of labels has one column, not {list(labels.columns)}. Pass its .values.")
    return _numbers(labels) if _is_frame(labels) else labels


def each(function: Callable[[Any], Any], values: Data) -> Data:
    if isinstance(values, dict):
        return {key: function(value) for key, value in values.items()}
    return None if values is None else function(values)


def _as_features(values: np.ndarray) -> np.ndarray:
    return values[:, None] if values.ndim == 1 else values


def _as_labels(values: np.ndarray) -> np.ndarray:
    return values[:, 0] if values.shape[1:2] == (1,) else values


def _slices(x: Data, y: Data, size: Optional[int], for_training: bool) -> Iterator[Batch]:
    arrays = each(np.asarray, extract_pandas_data(x)), each(np.asarray, extract_pandas_labels(y))
    counts = {len(array) for array in tf.nest.flatten(arrays) if array is not None}
    if len(counts) != 1 or 0 in counts:
        raise InvalidValueError(f"x and y need equally many examples, and some. They have {sorted(counts)}.")
    count, random = counts.pop(), np.random.RandomState(42)  # 1.15's seed, and so 1.15's batches.
    orders = map(random.permutation, itertools.repeat(count)) if for_training else [np.arange(count)]
    for order in orders:
        for rows in np.split(order, range(size or count, count, size or count)):
            pick = operator.itemgetter(rows)
            yield each(pick, arrays[0]), each(pick, arrays[1])


def _stacked(examples: Any) -> Data:
    if isinstance(examples[0], dict):
        return {key: np.array([example[key] for example in examples]) for key in examples[0]}
    return None if examples[0] is None else np.array(examples)


def _streamed(x: Data, y: Data, size: Optional[int]) -> Iterator[Batch]:
    if y is not None and not isinstance(y, abc.Iterator):
        raise InvalidValueError("x is an iterator, so y must be one too. Pass iter(y).")
    pairs = zip(x, itertools.repeat(None) if y is None else y)
    for chunk in iter(lambda: list(itertools.islice(pairs, size or 1)), []):
        features, labels = zip(*chunk)
        yield _stacked(features), _stacked(labels)


class Feeder:
    """Training goes over arrays again and again, shuffled. All else makes one pass."""

    def __init__(self, x: Data, y: Data, batch_size: Optional[int], for_training: bool = False) -> None:
        if x is None or tf.is_tensor(x) or tf.is_tensor(y):
            raise InvalidValueError("Pass arrays as x and y, or make tensors in a function and pass that as input_fn.")
        if batch_size is not None and batch_size < 1:
            raise InvalidValueError(f"batch_size must be positive, not {batch_size}.")
        raw = _streamed(x, y, batch_size) if isinstance(x, abc.Iterator) else _slices(x, y, batch_size, for_training)
        batches = ((each(_as_features, features), each(_as_labels, labels)) for features, labels in raw)
        self._first = next(batches, None)
        if self._first is None:
            raise InvalidValueError("The iterator x has no examples left. Make a new one for each call.")
        self._batches = itertools.chain([self._first], batches)

    def input_fn(self) -> Tuple[Tensors, Tensors]:
        def holder(values: Data, name: str) -> Tensors:
            if isinstance(values, dict):
                return {key: holder(value, f"{name}_{key}") for key, value in values.items()}
            return each(lambda array: tf.placeholder(tf.as_dtype(array.dtype), [None, *array.shape[1:]], name), values)

        self._holders = tuple(map(holder, self._first or (), ["input", "output"]))
        return self._holders[0], self._holders[1]

    def feed_fn(self) -> Feeds:
        """Its StopIteration ends a monitored session."""
        pairs = zip(tf.nest.flatten(self._holders), tf.nest.flatten(next(self._batches)))
        return {holder.name: values for holder, values in pairs if holder is not None}


def source(
    x: Data, y: Data, input_fn: InputFn, feed_fn: InputFn, batch_size: Optional[int], for_training: bool = False
) -> Tuple[Callable[[], Any], InputFn]:
    """The input_fn and the feed_fn for either way of giving data."""
    others: Dict[str, object] = dict(x=x, y=y, batch_size=batch_size) if input_fn else dict(feed_fn=feed_fn)
    misplaced = [name for name, value in others.items() if value is not None]
    if misplaced:
        raise InvalidValueError(f"Leave out {misplaced}: data come either as x, y and batch_size, or from an input_fn.")
    if input_fn:
        return input_fn, feed_fn
    feeder = Feeder(x, y, batch_size, for_training)
    return feeder.input_fn, feeder.feed_fn
