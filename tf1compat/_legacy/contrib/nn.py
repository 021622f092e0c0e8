"""Activations and losses from tf.contrib.nn and tf.contrib.sparsemax."""

import math
import numbers
from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat.errors import InvalidValueError

#: What SELU tends to for very negative inputs.
_SELU_FLOOR = -1.7580993408473766


def alpha_dropout(x: Any, keep_prob: Any, noise_shape: Any = None, seed: Any = None, name: Optional[str] = None) -> Any:
    """Dropout that keeps the mean and variance of SELU activations (Klambauer et al., 2017)."""
    if isinstance(keep_prob, numbers.Real) and not 0 < float(keep_prob) <= 1:
        raise InvalidValueError(f"keep_prob must be above 0 and at most 1, not {keep_prob}.")
    with tf.name_scope(name, "alpha_dropout", [x]):
        x = tf.convert_to_tensor(x)
        keep = tf.convert_to_tensor(keep_prob, x.dtype)
        keep.shape.assert_has_rank(0)
        if tf.get_static_value(keep) == 1:
            return x
        noise = tf.random_uniform(tf.shape(x) if noise_shape is None else noise_shape, dtype=x.dtype, seed=seed)
        dropped = tf.where_v2(noise >= 1 - keep, x, tf.constant(_SELU_FLOOR, x.dtype))
        return (dropped - (1 - keep) * _SELU_FLOOR) * tf.rsqrt(keep * (1 + (1 - keep) * _SELU_FLOOR**2))


def scaled_softplus(x: Any, alpha: Any, clip: Any = None, name: Optional[str] = None) -> Any:
    with tf.name_scope(name, "scaled_softplus", [x, alpha]):
        x = tf.convert_to_tensor(x)
        smooth = tf.nn.softplus(x / alpha) * alpha
        return smooth if clip is None else tf.minimum(tf.convert_to_tensor(clip, x.dtype), smooth)


def deprecated_flipped_softmax_cross_entropy_with_logits(
    logits: Any, labels: Any, dim: int = -1, name: Optional[str] = None
) -> Any:
    return tf.nn.softmax_cross_entropy_with_logits_v2(tf.stop_gradient(labels), logits, dim, name)


def deprecated_flipped_sparse_softmax_cross_entropy_with_logits(
    logits: Any, labels: Any, name: Optional[str] = None
) -> Any:
    return tf.nn.sparse_softmax_cross_entropy_with_logits(logits=logits, labels=labels, name=name)


def deprecated_flipped_sigmoid_cross_entropy_with_logits(logits: Any, targets: Any, name: Optional[str] = None) -> Any:
    return tf.nn.sigmoid_cross_entropy_with_logits(logits=logits, labels=targets, name=name)


def sparsemax(logits: Any, name: Optional[str] = None) -> Any:
    """The nearest point of the simplex to each row (Martins and Astudillo, 2016)."""
    with tf.name_scope(name, "sparsemax", [logits]):
        logits = tf.convert_to_tensor(logits)
        ranked = tf.sort(logits, direction="DESCENDING")
        # Of the thresholds that would make the k largest sum to 1, the highest is the right one.
        thresholds = (tf.cumsum(ranked, -1) - 1) / tf.cumsum(tf.ones_like(ranked), -1)
        shares = tf.nn.relu(logits - tf.reduce_max(thresholds, -1, keepdims=True))
        # One NaN or infinity leaves no share of its row defined.
        is_defined = tf.reduce_all(logits < math.inf, -1, keepdims=True) & tf.is_finite(ranked[..., :1])
        return tf.where_v2(is_defined, shares, tf.constant(math.nan, logits.dtype))


def sparsemax_loss(logits: Any, sparsemax: Any, labels: Any, name: Optional[str] = None) -> Any:
    with tf.name_scope(name, "sparsemax_loss", [logits, sparsemax, labels]):
        logits, chosen, labels = map(tf.convert_to_tensor, (logits, sparsemax, labels))
        zeros = tf.zeros_like(logits)
        # A class that is masked with -inf, and has no weight, adds nothing.
        predicted = tf.where_v2(chosen <= 0, zeros, chosen * (logits - chosen / 2))
        true = tf.where_v2(tf.is_inf(logits) & tf.equal(labels, 0), zeros, labels * (logits - labels / 2))
        return tf.reduce_sum(predicted - true, 1)
