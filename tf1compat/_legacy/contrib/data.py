"""The parts of tf.contrib.data that did not move to tf.data.experimental."""

from typing import Any, Callable

import numpy as np

from tf1compat._backend import tf
from tf1compat.errors import InvalidTypeError, InvalidValueError

Transformation = Callable[[Any], Any]


def batch_and_drop_remainder(batch_size: Any) -> Transformation:
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def padded_batch_and_drop_remainder(batch_size: Any, padded_shapes: Any, padding_values: Any = None) -> Transformation:
    return lambda dataset: dataset.padded_batch(batch_size, padded_shapes, padding_values, drop_remainder=True)


def _with_shapes(element: Any, shapes: Any) -> Any:
    # Not tf.nest, to which a shape written as a list would be a structure.
    if isinstance(element, dict):
        return {key: _with_shapes(part, shapes[key]) for key, part in element.items()}
    if isinstance(element, tuple):
        if len(element) != len(shapes):
            raise InvalidValueError(f"assert_element_shape got {len(shapes)} shapes for {len(element)} components.")
        parts = [_with_shapes(part, shape) for part, shape in zip(element, shapes)]
        return tf.nest.pack_sequence_as(element, tf.nest.flatten(parts))
    return element if tf.TensorShape(shapes).ndims is None else tf.ensure_shape(element, shapes)


def assert_element_shape(expected_shapes: Any) -> Transformation:
    """Checks the shapes of the elements as they pass, and makes them known to the graph."""

    def apply(dataset: Any) -> Any:
        is_tuple = type(dataset.element_spec) is tuple
        return dataset.map(lambda *parts: _with_shapes(parts if is_tuple else parts[0], expected_shapes))

    return apply


def sloppy_interleave(map_func: Any, cycle_length: Any, block_length: Any = 1) -> Transformation:
    return tf.data.experimental.parallel_interleave(map_func, cycle_length, block_length, sloppy=True)


def sliding_window_batch(
    window_size: Any, stride: Any = None, window_shift: Any = None, window_stride: Any = 1
) -> Transformation:
    """Overlapping batches. `stride` is the older name of `window_shift`."""
    if stride is not None and window_shift is not None:
        raise InvalidValueError("sliding_window_batch got both stride and window_shift. Give window_shift alone.")
    shift = next(value for value in (stride, window_shift, 1) if value is not None)

    def apply(dataset: Any) -> Any:
        is_tuple = type(dataset.element_spec) is tuple

        def stack(*windows: Any) -> Any:
            return tf.data.Dataset.zip(windows if is_tuple else windows[0]).batch(tf.cast(window_size, tf.int64))

        return dataset.window(window_size, shift, window_stride, drop_remainder=True).flat_map(stack)

    return apply


def reduce_dataset(dataset: Any, reducer: Any) -> Any:
    if not hasattr(dataset, "element_spec"):
        raise InvalidTypeError(f"reduce_dataset needs a tf.data.Dataset, not {type(dataset).__name__}.")
    return dataset.reduce(reducer.init_func(np.int64(0)), reducer.reduce_func)


def read_batch_features(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    reader: Any = tf.data.TFRecordDataset,
    reader_args: Any = None,
    randomize_input: bool = True,
    num_epochs: Any = None,
    capacity: int = 10000,
) -> Any:
    """The next batch of parsed Examples."""
    batches = tf.data.experimental.make_batched_features_dataset(
        file_pattern, batch_size, features, reader, None, reader_args, num_epochs, randomize_input, capacity
    )
    return tf.data.make_one_shot_iterator(batches).get_next()
