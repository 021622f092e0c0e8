"""Changes how often examples occur, by repeating or rejecting them."""

from typing import Any, Callable, List, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib.optimizer_parts import assign_moving_average
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError


def repeat_range(counts: Tensor, name: Optional[str] = None) -> Tensor:
    return tf.repeat(tf.range(tf.size(counts)), counts, name=name)


def resample_at_rate(
    inputs: Any, rates: Any, scope: Any = None, seed: Any = None, back_prop: bool = False
) -> List[Any]:
    """Repeats each row a Poisson number of times. Gradients reach `inputs` and never `rates`, as they did in 1.15."""
    with tf.name_scope(scope, "resample_at_rate", [*inputs, rates]):
        rates = tf.convert_to_tensor(rates, name="rates")
        counts = tf.cast(tf.random_poisson(rates, (), rates.dtype, seed=seed), tf.int32)
        rows = repeat_range(counts)
        return [tf.gather(tensor, rows if back_prop else tf.stop_gradient(rows)) for tensor in inputs]


def weighted_resample(
    inputs: Any, weights: Any, overall_rate: Any, scope: Any = None, mean_decay: float = 0.999, seed: Any = None
) -> Any:
    """Resamples in proportion to `weights`. Returns the rows, and the rate at which each was drawn."""
    with tf.name_scope(scope, "weighted_resample", inputs) as name:
        with tf.variable_scope(scope, "estimate_mean", inputs):
            zero = tf.zeros([], weights.dtype)
            estimate = tf.get_local_variable("estimated_mean", dtype=weights.dtype, initializer=zero)
            typical = assign_moving_average(estimate, tf.reduce_mean(weights), mean_decay)
        rates = weights * overall_rate / typical
        *rows, drawn_at = resample_at_rate([*inputs, rates], rates, name, seed)
        return rows, drawn_at


def _one_by_one(tensors: List[Any], threads: int, capacity: int) -> List[Any]:
    batch = tf.train.batch(tensors, 1, threads, capacity, enqueue_many=True)
    return [tf.squeeze(part, [0]) for part in tf.nest.flatten(batch)]


def _batch_by_chance(example: List[Any], chance: Any, batch_size: int, threads: int) -> List[Any]:
    return tf.nest.flatten(tf.train.maybe_batch(example, tf.random_uniform([]) < chance, batch_size, threads))


def _checked(value: Any, *checks: Any, name: Optional[str] = None) -> Any:
    with tf.control_dependencies(checks):
        return tf.identity(value, name)


def rejection_sample(
    tensors: Any,
    accept_prob_fn: Callable[[Any], Any],
    batch_size: int,
    queue_threads: int = 1,
    enqueue_many: bool = False,
    prebatch_capacity: int = 16,
    prebatch_threads: int = 1,
    runtime_checks: bool = False,
    name: Optional[str] = None,
) -> List[Any]:
    """Batches of examples, each kept with the probability that `accept_prob_fn` gives it."""
    with tf.variable_scope(name, "rejection_sample", tensors):
        example = [tf.convert_to_tensor(tensor) for tensor in tensors]
        if enqueue_many:
            example = _one_by_one(example, prebatch_threads, prebatch_capacity)
        chance = accept_prob_fn(example)
        if runtime_checks:
            limits = tf.assert_non_negative(chance), tf.assert_less_equal(chance, 1.0)
            chance = _checked(chance, *limits, name="prob_with_checks")
        return _batch_by_chance(example, chance, batch_size, queue_threads)


def _probabilities(values: Any) -> Any:
    values = tf.convert_to_tensor(values, tf.float32)
    values.shape.with_rank(1).assert_is_fully_defined()
    excess = tf.abs(tf.reduce_sum(values) - 1)
    return _checked(values, tf.assert_non_negative(values), tf.assert_less(excess, 1e-6, message="must sum to 1"))


def verify_input(
    tensor_list: List[Tensor], labels: Tensor, probs_list: List[TensorLike]
) -> Tuple[List[Tensor], Tensor, List[Tensor]]:
    """The arguments, checked to be a batch, a class for each of its rows, and distributions over the classes."""
    odds = [_probabilities(probs) for probs in probs_list]
    counts = {probs.shape.num_elements() for probs in odds}
    if len(counts) > 1:
        raise InvalidValueError(f"The probabilities disagree on the number of classes: {sorted(counts)}.")
    labels.shape.assert_has_rank(1)
    for part in tensor_list:
        part.shape.with_rank_at_least(1)[:1].assert_is_compatible_with(labels.shape)
    checks = [tf.assert_equal(tf.shape(part)[0], tf.size(labels)) for part in tensor_list]
    checks += [tf.assert_integer(labels), tf.assert_non_negative(labels)]
    return tensor_list, _checked(labels, *checks, tf.assert_less(labels, tf.cast(counts.pop(), labels.dtype))), odds


def _running_frequencies(labels: Any, classes: int) -> Any:
    # Ten of each to begin with, so that no class starts out as impossible.
    seen = tf.Variable([10] * classes, trainable=False, name="class_count", dtype=tf.int64)
    counts = tf.cast(tf.assign_add(seen, tf.reduce_sum(tf.one_hot(labels, classes, dtype=tf.int64), 0)), tf.float64)
    return tf.cast(counts / tf.reduce_sum(counts), tf.float32)


def stratified_sample(
    tensors: Any,
    labels: Any,
    target_probs: Any,
    batch_size: int,
    init_probs: Any = None,
    enqueue_many: bool = False,
    queue_capacity: int = 16,
    threads_per_queue: int = 1,
    name: Optional[str] = None,
) -> Any:
    """Batches, with their labels, in which the classes occur with `target_probs`."""
    with tf.name_scope(name, "stratified_sample", [*tensors, labels]):
        parts = [tf.convert_to_tensor(part) for part in (*tensors, labels)]
        *parts, labels = parts if enqueue_many else [part[None] for part in parts]
        wanted = tf.convert_to_tensor(target_probs, tf.float32)
        wanted.shape.assert_is_fully_defined()
        found = _running_frequencies(labels, wanted.shape.num_elements()) if init_probs is None else init_probs
        parts, labels, (found, wanted) = verify_input(parts, labels, [found, wanted])
        reachable = tf.reduce_all(tf.logical_or(found > 0, wanted <= 0))
        found = _checked(found, tf.Assert(reachable, ["A class that never occurs needs a target of 0:", found, wanted]))
        surplus = tf.div_no_nan(wanted, found)
        example = _one_by_one([*parts, labels], threads_per_queue, queue_capacity)
        chance = tf.gather(surplus / tf.reduce_max(surplus), example[-1])
        *batch, batch_labels = _batch_by_chance(example, chance, batch_size, threads_per_queue)
        return batch, batch_labels
