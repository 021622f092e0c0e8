"""Keras's functions that were removed, or whose results have changed."""

import importlib
from typing import Any, List, Optional, Tuple

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._legacy import drift
from tf1compat._types import Fetches, Tensor

VERSION = "2.2.4-tf"


def batch_dot(x: Any, y: Any, axes: Any = None) -> Any:
    """A matrix product over the last two dimensions of each, which shares all the dimensions before them.

    Keras 2.3 went on to share only the first, which gives capsule networks other shapes.
    """
    x, y = tf.convert_to_tensor(x), tf.convert_to_tensor(y)
    x_rank, y_rank = x.shape.ndims, y.shape.ndims
    rank, missing = max(x_rank, y_rank), abs(x_rank - y_rank)
    if axes is None:
        axes = (x_rank - 1, y_rank - 2)
    x_axis, y_axis = (axes, axes) if isinstance(axes, int) else axes
    x, y = x[(...,) + (None,) * (rank - x_rank)], y[(...,) + (None,) * (rank - y_rank)]
    if rank == 2:
        product = tf.reduce_sum(x * y, x_axis) if x_axis == y_axis else tf.reduce_sum(tf.transpose(x) * y, y_axis)
    else:
        product = tf.matmul(x, y, adjoint_a=x_axis != rank - 1, adjoint_b=y_axis == rank - 1)
    if missing:
        first = x_rank + y_rank - 3 if x_rank > y_rank else x_rank - 1
        product = tf.squeeze(product, list(range(first, first + missing)))
    return product[:, None] if product.shape.ndims == 1 else product


def dropout(x: Any, level: Any, noise_shape: Any = None, seed: Optional[int] = None) -> Any:
    return drift.dropout_v2(x, level, noise_shape, np.random.randint(10**7) if seed is None else seed)


def softmax(x: Tensor, axis: int = -1) -> Tensor:
    return tf.nn.softmax(x, axis)


def in_train_phase(x: Fetches, alt: Fetches, training: Fetches = None) -> Fetches:
    """Goes by the learning phase. Keras 2 first asks the model that is being called for its `training`."""
    phase = keras2.public("backend.learning_phase")() if training is None else training
    return keras2.public("backend.in_train_phase")(x, alt, phase)


def in_test_phase(x: Fetches, alt: Fetches, training: Fetches = None) -> Fetches:
    return in_train_phase(alt, x, training)


def ctc_decode(
    y_pred: Tensor, input_length: Tensor, greedy: bool = True, beam_width: int = 100, top_paths: int = 1
) -> Tuple[List[Tensor], Tensor]:
    """Each path is as wide as its longest row. Keras 2 fills it up with -1 to the number of steps."""
    paths, scores = keras2.public("backend.ctc_decode")(y_pred, input_length, greedy, beam_width, top_paths)
    return [path[:, : tf.count_nonzero(tf.reduce_any(path >= 0, 0), dtype=tf.int32)] for path in paths], scores


def to_categorical(y: Any, num_classes: Optional[int] = None, dtype: Any = "float32") -> Any:
    """One-hot rows for an array of classes. A last dimension of size 1 is dropped."""
    classes = np.array(y, dtype=int)
    if classes.ndim > 1 and classes.shape[-1] == 1:
        classes = classes[..., 0]
    rows = np.zeros((classes.size, num_classes or classes.max() + 1), dtype)
    rows[np.arange(classes.size), classes.ravel()] = 1
    return rows.reshape(classes.shape + rows.shape[1:])


def normalize_data_format(value: Optional[str]) -> str:
    data_format = (value or keras2.public("backend.image_data_format")()).lower()
    if data_format not in ("channels_first", "channels_last"):
        raise errors.InvalidValueError(f'data_format must be "channels_first" or "channels_last", not {value!r}.')
    return data_format


def image_dim_ordering() -> str:
    return "th" if normalize_data_format(None) == "channels_first" else "tf"


def data_format_of(dim_ordering: str) -> Optional[str]:
    """Keras 2's name for one of Keras 1's layouts."""
    formats = {"default": None, "tf": "channels_last", "th": "channels_first"}
    if dim_ordering not in formats:
        raise errors.InvalidValueError(f'dim_ordering must be "tf" or "th", not {dim_ordering!r}.')
    return formats[dim_ordering]


def set_image_dim_ordering(dim_ordering: str) -> None:
    keras2.public("backend.set_image_data_format")(data_format_of(dim_ordering))


def available_gpus() -> Any:
    return [device.name for device in keras2.public("backend.get_session")().list_devices() if "GPU" in device.name]


def slice(x: Any, start: Any, size: Any) -> Any:
    return tf.slice(x, start, size)


def model_to_estimator(*args: Any, **kwargs: Any) -> Any:
    """An Estimator that trains a compiled model."""
    importlib.import_module("tf1compat._legacy.estimator")
    return keras2.public("estimator.model_to_estimator")(*args, **kwargs)


def function(inputs: Any, outputs: Any, updates: Any = None, **kwargs: Any) -> Any:
    """Stand-alone Keras's `function`, which could be given updates and no outputs."""
    make = keras2.public("backend.function")
    if tf.nest.flatten(outputs):
        return make(inputs, outputs, updates, **kwargs)
    run = make(inputs, [tf.constant(0)], updates, **kwargs)
    return lambda values: run(values)[1:]
