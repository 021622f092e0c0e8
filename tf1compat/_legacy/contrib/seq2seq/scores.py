"""The arithmetic of attention: masking, scoring, and turning scores into alignments. Nothing here has variables."""

from typing import Any, Optional

import numpy as np

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.rnn.parts import size_of


def _valid_steps(lengths: Any, mask: Any, sequences: Any) -> Any:
    """Which of [batch, time] are not padding, or None if nothing says."""
    if lengths is not None and mask is not None:
        raise errors.InvalidValueError("memory_sequence_length and memory_mask both mark padding.\nPass only one.")
    return mask if lengths is None else tf.sequence_mask(lengths, tf.shape(sequences)[1])


def prepare_memory(
    memory: Any, memory_sequence_length: Any = None, memory_mask: Any = None, check_inner_dims_defined: bool = True
) -> Any:
    """A nest of tensors [batch, time, ...] with their padding set to zero."""
    tensors = [tf.convert_to_tensor(part, name="memory") for part in tf.nest.flatten(memory)]
    for part in tensors:
        if check_inner_dims_defined and not part.shape[2:].is_fully_defined():
            raise errors.InvalidValueError(
                f"Only the batch and time of an attention memory may be unknown, but its shape is {part.shape}.\n"
                "State the rest with set_shape."
            )
    valid = _valid_steps(memory_sequence_length, memory_mask, tensors[0])

    def blank(part: Any) -> Any:
        rank = part.shape.ndims or tf.rank(part)
        return part * tf.reshape(tf.cast(valid, part.dtype), tf.concat([tf.shape(valid), tf.fill([rank - 2], 1)], 0))

    return tf.nest.pack_sequence_as(memory, tensors if valid is None else list(map(blank, tensors)))


def mask_score(
    score: Any, memory_sequence_length: Any = None, memory_mask: Any = None, score_mask_value: Any = None
) -> Any:
    """Gives padding the score `score_mask_value`."""
    checks = []
    if memory_sequence_length is not None:
        message = "All values in memory_sequence_length must be greater than zero: attention needs something to see."
        checks.append(tf.assert_positive(memory_sequence_length, message=message))
    with tf.control_dependencies(checks):
        valid = _valid_steps(memory_sequence_length, memory_mask, score)
    return score if valid is None else tf.where(valid, score, tf.ones_like(score) * score_mask_value)


def luong_score(query: Any, keys: Any, scale: Any) -> Any:
    """The product of a query [batch, depth] with each of the keys [batch, time, depth], times `scale` if given."""
    if not query.shape[-1:].is_compatible_with(keys.shape[-1:]):
        raise errors.InvalidValueError(
            f"Luong attention multiplies a query {query.shape} with keys {keys.shape}, whose depths differ.\n"
            "Set num_units to the size of the cell's output."
        )
    products = tf.squeeze(tf.matmul(tf.expand_dims(query, 1), keys, adjoint_b=True), 1)
    return products if scale is None else products * scale


def bahdanau_score(
    processed_query: Any, keys: Any, attention_v: Any, attention_g: Any = None, attention_b: Any = None
) -> Any:
    """v . tanh(key + query). Given both, `attention_g` is the length of v and `attention_b` a bias."""
    hidden, direction = keys + tf.expand_dims(processed_query, 1), attention_v
    if not (attention_g is None or attention_b is None):
        hidden += attention_b
        direction = attention_g * direction * tf.rsqrt(tf.reduce_sum(tf.square(direction)))
    return tf.reduce_sum(direction * tf.tanh(hidden), 2)


def hardmax(logits: Any, name: Optional[str] = None) -> Any:
    """One at the first maximum along the last axis, and zero elsewhere."""
    with tf.name_scope(name, "Hardmax", [logits]):
        scores = tf.convert_to_tensor(logits)
        return tf.one_hot(tf.argmax(scores, -1), size_of(scores, -1), dtype=scores.dtype)


def safe_cumprod(x: Any, *args: Any, **kwargs: Any) -> Any:
    """`tf.cumprod` of probabilities by way of logarithms, whose gradient stays finite at zero."""
    with tf.name_scope(None, "SafeCumprod", [x]):
        factors = tf.convert_to_tensor(x)
        smallest = np.finfo(factors.dtype.as_numpy_dtype).tiny
        return tf.exp(tf.cumsum(tf.log(tf.clip_by_value(factors, smallest, 1)), *args, **kwargs))


# Each gives the chance that the scan reaches a position, from the chances of stopping and of starting at each.


def _reach_recursive(stop: Any, start: Any) -> Any:
    passed_previous = tf.pad(1 - stop[:, :-1], [[0, 0], [1, 0]])
    columns = (tf.transpose(passed_previous), tf.transpose(start))
    nothing = tf.zeros_like(stop[:, 0])

    def move_on(reached: Any, column: Any) -> Any:
        return tf.ensure_shape(reached * column[0] + column[1], nothing.shape)

    return tf.transpose(tf.scan(move_on, columns, nothing))


def _reach_parallel(stop: Any, start: Any) -> Any:
    passed = safe_cumprod(1 - stop, axis=1, exclusive=True)
    return passed * tf.cumsum(start / tf.clip_by_value(passed, 1e-10, 1.0), axis=1)


def _reach_hard(stop: Any, start: Any) -> Any:
    started = tf.cumsum(start, axis=1)
    return started * tf.cumprod(1 - stop * started, axis=1, exclusive=True)


_REACH = {"recursive": _reach_recursive, "parallel": _reach_parallel, "hard": _reach_hard}


def monotonic_attention(p_choose_i: Any, previous_attention: Any, mode: str) -> Any:
    """Where a scan stops that sets out from the previous attention and moves only forward (Raffel et al., 2017).

    "recursive" is exact, "parallel" is faster, and "hard" is for chances that are all 0 or 1.
    """
    if mode not in _REACH:
        raise errors.InvalidValueError(f"mode is {mode!r}, but it must be 'recursive', 'parallel' or 'hard'.")
    stop = tf.convert_to_tensor(p_choose_i)
    return stop * _REACH[mode](stop, tf.convert_to_tensor(previous_attention))


def monotonic_probability(
    score: Any, previous_alignments: Any, sigmoid_noise: float, mode: str, seed: Optional[int] = None
) -> Any:
    """Monotonic alignments from scores. Noise in training pushes the chances of stopping towards 0 and 1."""
    if sigmoid_noise > 0:
        score = score + sigmoid_noise * tf.random_normal(tf.shape(score), dtype=score.dtype, seed=seed)
    stop = tf.cast(score > 0, score.dtype) if mode == "hard" else tf.sigmoid(score)
    return monotonic_attention(stop, previous_alignments, mode)
