"""Queue-fed batches whose rows all come from one bucket."""

import functools
from typing import Any, List, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.input_queues import restore_sparse_tensors, store_sparse_tensors
from tf1compat.errors import InvalidTypeError, InvalidValueError


def _as_list(tensors: Any) -> List[Any]:
    return [tensors[key] for key in sorted(tensors, key=str)] if isinstance(tensors, dict) else list(tensors)


def _like(tensors: Any, values: List[Any]) -> Any:
    return dict(zip(sorted(tensors, key=str), values)) if isinstance(tensors, dict) else values


def _per_bucket(name: str, value: Any, count: int) -> List[Any]:
    values = list(value) if isinstance(value, (list, tuple)) else [value] * count
    if len(values) != count:
        raise InvalidValueError(f"{name} has {len(values)} entries for {count} buckets. Give one for each.")
    return values


def _add_runner(ops: List[Any], fills: List[Any]) -> None:
    """Runs each of `ops` in a thread of its own, and closes the queues that they fill when they have all ended."""
    runner = tf.train.QueueRunner(
        fills[0],
        ops,
        close_op=tf.group([queue.close() for queue in fills]),
        cancel_op=tf.group([queue.close(cancel_pending_enqueues=True) for queue in fills]),
        queue_closed_exception_types=(tf.errors.OutOfRangeError, tf.errors.CancelledError),
    )
    tf.train.add_queue_runner(runner)


def bucket(
    tensors: Any,
    which_bucket: Any,
    batch_size: Any,
    num_buckets: int,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: Optional[str] = None,
    name: Optional[str] = None,
) -> Any:
    """Sorts examples into a queue per bucket. Returns the number of a bucket that has filled, and its batch."""
    sizes = _per_bucket("batch_size", batch_size, num_buckets)
    capacities = _per_bucket("bucket_capacities", bucket_capacities or capacity, num_buckets)
    parts = _as_list(tensors)
    if not parts:
        raise InvalidValueError("bucket needs at least one tensor.")
    with tf.name_scope(name, "bucket", parts):
        keep_input = tf.convert_to_tensor(keep_input)
        keep_input.shape.assert_has_rank(0)
        parts = [tf.convert_to_tensor_or_indexed_slices(part) for part in parts]
        parts, sparse = store_sparse_tensors(parts, enqueue_many=False, keep_input=keep_input)
        types = [part.dtype for part in parts]
        shapes = [part.shape for part in parts] if shapes is None else shapes
        queue_type = tf.PaddingFIFOQueue if dynamic_pad else tf.FIFOQueue
        queues = [
            queue_type(room, types, shapes, shared_name=shared_name and f"{shared_name}_{i}", name=f"bucket_queue_{i}")
            for i, room in enumerate(capacities)
        ]
        varies = allow_smaller_final_batch or isinstance(batch_size, (list, tuple))
        rows = tf.TensorShape([None if varies else tf.get_static_value(tf.convert_to_tensor(batch_size))])
        batch_shapes = [tf.TensorShape([]), *(rows.concatenate(shape) for shape in queues[0].shapes)]
        ready = tf.PaddingFIFOQueue(
            capacity, [tf.int32, *types], batch_shapes, shared_name=shared_name, name="top_queue"
        )

        which_bucket = tf.convert_to_tensor(which_bucket, tf.int32, name="which_bucket")
        sorters, movers = [], []
        for index, (queue, size) in enumerate(zip(queues, sizes)):
            is_mine = tf.logical_and(keep_input, tf.equal(which_bucket, index))
            sorters.append(tf.cond(is_mine, functools.partial(queue.enqueue, parts), tf.no_op))
            batch = queue.dequeue_up_to(size) if allow_smaller_final_batch else queue.dequeue_many(size)
            movers.append(ready.enqueue([index, *tf.nest.flatten(batch)]))
            tf.summary.scalar(f"bucket/{queue.name}/size", tf.cast(queue.size(), tf.float32))
        _add_runner(movers, [ready])
        _add_runner([tf.group(sorters)] * num_threads, queues)
        fraction = tf.cast(ready.size(), tf.float32) / capacity
        tf.summary.scalar(f"bucket/{ready.name}/fraction_of_{capacity}_full", fraction)

        filled, *batch = ready.dequeue(name="dequeue_top")
        if len(batch) > 1:
            return filled, _like(tensors, restore_sparse_tensors(batch, sparse))
        # As with tf.train.batch, a list of one comes back as its tensor.
        only = restore_sparse_tensors(batch[0], sparse)
        return filled, _like(tensors, [only]) if isinstance(tensors, dict) else only


def bucket_by_sequence_length(
    input_length: Any,
    tensors: Any,
    batch_size: Any,
    bucket_boundaries: Any,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: Optional[str] = None,
    name: Optional[str] = None,
) -> Any:
    """Batches sequences of similar length. Returns their lengths and the batch. A boundary opens a new bucket."""
    if not isinstance(bucket_boundaries, (list, tuple)) or not all(int(edge) == edge for edge in bucket_boundaries):
        raise InvalidTypeError(f"bucket_boundaries must be a list or tuple of integers, not {bucket_boundaries!r}.")
    if not bucket_boundaries or list(bucket_boundaries) != sorted(set(bucket_boundaries)):
        raise InvalidValueError(f"bucket_boundaries must be increasing and not empty, unlike {bucket_boundaries}.")
    parts = _as_list(tensors)
    with tf.name_scope(name, "bucket_by_sequence_length", [input_length, *parts]):
        length = tf.convert_to_tensor(input_length, tf.int32, name="input_length")
        passed = tf.greater_equal(length, [int(edge) for edge in bucket_boundaries])
        _, (lengths, *batch) = bucket(
            [length, *parts],
            tf.reduce_sum(tf.cast(passed, tf.int32)),
            batch_size,
            len(bucket_boundaries) + 1,
            num_threads,
            capacity,
            bucket_capacities,
            None if shapes is None else [tf.TensorShape([]), *shapes],
            dynamic_pad,
            allow_smaller_final_batch,
            keep_input,
            shared_name,
        )
        return lengths, _like(tensors, batch)
