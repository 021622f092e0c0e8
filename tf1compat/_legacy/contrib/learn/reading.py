"""Batches from files and arrays, through queues."""

import inspect
from typing import Any, Callable, Collection, Dict, Iterator, List, Optional, Sequence, Tuple, Union

from tf1compat._backend import tf
from tf1compat._backend.estimator import enqueue_data
from tf1compat._legacy.contrib.learn.common import Data, InputFn, Tensors
from tf1compat._legacy.estimator import api
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidTypeError, InvalidValueError

Patterns = Union[str, Sequence[str]]
Parser = Optional[Callable[[Tensor], Tensors]]
Reader = Callable[[], Any]

_KEY = "__key__"


def _files(patterns: Patterns) -> List[str]:
    listed = [patterns] if isinstance(patterns, str) else patterns or ()
    found = sorted(path for pattern in listed for path in tf.gfile.Glob(pattern))
    if not found:
        raise InvalidValueError(f"No file matches {patterns!r}.")
    return found


def read_keyed_batch_examples(
    file_pattern: Patterns,
    batch_size: TensorLike,
    reader: Reader,
    randomize_input: bool = True,
    num_epochs: Optional[int] = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int = 1,
    parse_fn: Parser = None,
    name: Optional[str] = None,
    seed: Optional[int] = None,
) -> Tuple[Tensor, Tensors]:
    counts = dict(queue_capacity=queue_capacity, num_threads=num_threads, read_batch_size=read_batch_size)
    counts.update(batch_size=batch_size, num_epochs=1 if num_epochs is None else num_epochs)
    for label, count in counts.items():
        if not tf.is_tensor(count) and (count or 0) < 1:
            raise InvalidValueError(f"{label} must be positive, not {count}.")
    if not tf.is_tensor(batch_size) and batch_size >= queue_capacity:
        raise InvalidValueError(f"A queue_capacity of {queue_capacity} is too small for batches of {batch_size}.")

    def read() -> Tensors:
        keys, records = reader().read_up_to(paths, read_batch_size) if many else reader().read(paths)
        parsed = parse_fn(records) if parse_fn else records
        return {**parsed, _KEY: keys} if isinstance(parsed, dict) else [keys, parsed]

    with tf.name_scope(name, "read_batch_examples") as scope:
        paths = tf.train.string_input_producer(
            _files(file_pattern), num_epochs, randomize_input, seed, name="file_name_queue"
        )
        many = tf.is_tensor(read_batch_size) or read_batch_size > 1
        with tf.name_scope("read"):
            threads = [read() for _ in range(num_threads)]
        options = dict(enqueue_many=many, allow_smaller_final_batch=num_epochs is not None, name=scope)
        if randomize_input:
            is_fed = tf.is_tensor(batch_size)
            reserve = queue_capacity * 2 // 5 if is_fed else max(batch_size, queue_capacity - 3 * batch_size)
            batch = tf.train.shuffle_batch_join(threads, batch_size, queue_capacity, reserve, seed, **options)
        else:
            batch = tf.train.batch_join(threads, batch_size, queue_capacity, **options)
    return (batch.pop(_KEY), batch) if isinstance(batch, dict) else batch


def read_batch_examples(
    file_pattern: Patterns,
    batch_size: TensorLike,
    reader: Reader,
    randomize_input: bool = True,
    num_epochs: Optional[int] = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int = 1,
    parse_fn: Parser = None,
    name: Optional[str] = None,
    seed: Optional[int] = None,
) -> Tensors:
    return read_keyed_batch_examples(**locals())[1]


def queue_parsed_features(
    parsed_features: Tensors,
    keys: Optional[Tensor] = None,
    feature_queue_capacity: int = 100,
    num_enqueue_threads: int = 2,
    name: Optional[str] = None,
) -> Tuple[Optional[Tensor], Tensors]:
    """Lets other threads parse ahead."""
    whole = parsed_features if keys is None else {**parsed_features, _KEY: keys}
    parts = tf.nest.flatten(whole, expand_composites=True)
    with tf.name_scope(name, "queue_parsed_features"):
        queue = tf.FIFOQueue(feature_queue_capacity, [part.dtype for part in parts])
        endings = tf.errors.OutOfRangeError, tf.errors.CancelledError
        fills = [queue.enqueue(parts)] * num_enqueue_threads
        tf.train.add_queue_runner(tf.train.QueueRunner(queue, fills, queue_closed_exception_types=endings))
        taken = tf.nest.flatten(queue.dequeue())
        for part, twin in zip(parts, taken):
            twin.set_shape(part.shape)
        batch = tf.nest.pack_sequence_as(whole, taken, expand_composites=True)
    return batch.pop(_KEY, None), batch


def read_keyed_batch_features(
    file_pattern: Patterns,
    batch_size: TensorLike,
    features: Dict[str, Any],
    reader: Reader,
    randomize_input: bool = True,
    num_epochs: Optional[int] = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    feature_queue_capacity: int = 100,
    num_enqueue_threads: int = 2,
    parse_fn: Parser = None,
    name: Optional[str] = None,
    read_batch_size: Optional[int] = None,
) -> Tuple[Optional[Tensor], Tensors]:
    at_once = batch_size if read_batch_size is None else read_batch_size
    reading = randomize_input, num_epochs, queue_capacity, reader_num_threads, at_once, parse_fn
    with tf.name_scope(name, "read_batch_features") as scope:
        keys, records = read_keyed_batch_examples(file_pattern, batch_size, reader, *reading, scope)
        parsed = tf.parse_example(records, features)
        return queue_parsed_features(parsed, keys, feature_queue_capacity, num_enqueue_threads, scope)


def read_batch_features(
    file_pattern: Patterns,
    batch_size: TensorLike,
    features: Dict[str, Any],
    reader: Reader,
    randomize_input: bool = True,
    num_epochs: Optional[int] = None,
    queue_capacity: int = 10000,
    feature_queue_capacity: int = 100,
    reader_num_threads: int = 1,
    num_enqueue_threads: int = 2,
    parse_fn: Parser = None,
    name: Optional[str] = None,
    read_batch_size: Optional[int] = None,
) -> Tensors:
    return read_keyed_batch_features(**locals())[1]


def read_batch_record_features(
    file_pattern: Patterns,
    batch_size: TensorLike,
    features: Dict[str, Any],
    randomize_input: bool = True,
    num_epochs: Optional[int] = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    name: str = "dequeue_record_examples",
) -> Tensors:
    return read_batch_features(reader=tf.TFRecordReader, **locals())


def numpy_input_fn(
    x: Data,
    y: Data = None,
    batch_size: int = 128,
    num_epochs: Optional[int] = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> InputFn:
    """tf.estimator's, which has no default for `shuffle`."""
    return api.inputs.numpy_input_fn(**locals())


def pandas_input_fn(
    x: Data,
    y: Data = None,
    batch_size: int = 128,
    num_epochs: Optional[int] = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    target_column: str = "target",
) -> InputFn:
    return api.inputs.pandas_input_fn(**locals())


def generator_input_fn(
    x: Callable[[], Iterator[Data]],
    target_key: Union[None, str, Collection[str]] = None,
    batch_size: int = 128,
    num_epochs: Optional[int] = 1,
    shuffle: bool = True,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    pad_value: object = None,
) -> InputFn:
    """`x` is a generator function. It yields one dict for each example."""
    examples = x() if inspect.isfunction(x) else None
    first = next(examples) if inspect.isgenerator(examples) else None
    if not isinstance(first, dict):
        raise InvalidTypeError("x must be a generator function that yields dicts. Pass it without calling it.")
    listed = [target_key] if isinstance(target_key, str) else target_key
    names, targets = sorted(first), [] if listed is None else listed
    if not isinstance(targets, Collection) or not all(isinstance(name, str) for name in targets):
        raise InvalidTypeError(f"target_key must be a name or a list of names, not {target_key!r}.")
    if not set(targets) <= set(names):
        raise KeyError(f"The targets {targets} are not all among the examples' keys, {names}.")

    def input_fn() -> Tensors:
        options = dict(shuffle=shuffle, num_threads=num_threads, num_epochs=num_epochs, pad_value=pad_value)
        queue = enqueue_data(x, queue_capacity, enqueue_size=batch_size, **options)
        take = queue.dequeue_many if num_epochs is None else queue.dequeue_up_to
        batch = dict(zip(names, tf.nest.flatten(take(batch_size))))
        labels = {name: batch.pop(name) for name in targets}
        return (batch, labels if len(labels) > 1 else labels.popitem()[1]) if labels else batch

    return input_fn
