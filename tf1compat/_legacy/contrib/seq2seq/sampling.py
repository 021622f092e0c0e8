"""Random draws. `sample_shape` goes in front of the parameters' own batch shape."""

from typing import Any, Optional

from tf1compat._backend import tf


def _as_vector(sample_shape: Any) -> Any:
    return tf.reshape(tf.convert_to_tensor(sample_shape, tf.int32), [-1])


def bernoulli_sample(
    probs: Any = None, logits: Any = None, dtype: Any = tf.int32, sample_shape: Any = (), seed: Optional[int] = None
) -> Any:
    chance = tf.sigmoid(logits) if probs is None else tf.convert_to_tensor(probs)
    shape = tf.concat([_as_vector(sample_shape), tf.shape(chance)], 0)
    return tf.cast(tf.random_uniform(shape, dtype=chance.dtype, seed=seed) < chance, dtype)


def categorical_sample(logits: Any, dtype: Any = tf.int32, sample_shape: Any = (), seed: Optional[int] = None) -> Any:
    leading, shape = _as_vector(sample_shape), tf.shape(logits)
    rows = tf.reshape(logits, [-1, shape[-1]])
    draws = tf.random.categorical(rows, tf.reduce_prod(leading), seed=seed)
    return tf.cast(tf.reshape(tf.transpose(draws), tf.concat([leading, shape[:-1]], 0)), dtype)
