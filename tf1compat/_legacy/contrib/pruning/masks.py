"""A pruned weight is read through a mask. Four collections, in step with each other, list the parts."""

from typing import Any, List

from tf1compat._backend import tf
from tf1compat._types import Tensor, Variable

MASK_COLLECTION, THRESHOLD_COLLECTION = "masks", "thresholds"
WEIGHT_COLLECTION, MASKED_WEIGHT_COLLECTION = "kernel", "masked_weights"
MASKED_WEIGHT_NAME = "weights/masked_weight"


def masked(weights: Variable, make_variable: Any = tf.get_variable) -> Tensor:
    """`make_variable` takes the arguments of `get_variable`."""
    fixed = dict(dtype=weights.dtype.base_dtype, trainable=False)
    mask = make_variable("mask", shape=weights.get_shape(), initializer=tf.ones_initializer(), **fixed)
    threshold = make_variable("threshold", shape=[], initializer=tf.zeros_initializer(), **fixed)
    product = tf.multiply(mask, weights, MASKED_WEIGHT_NAME)
    if all(known.name != mask.name for known in get_masks()):
        keys = MASK_COLLECTION, THRESHOLD_COLLECTION, WEIGHT_COLLECTION, MASKED_WEIGHT_COLLECTION
        for key, part in zip(keys, (mask, threshold, weights, product)):
            tf.add_to_collection(key, part)
    return product


def apply_mask(x: Variable, scope: Any = "") -> Tensor:
    def in_scope(name: str, **options: Any) -> Variable:
        with tf.variable_scope(scope):
            return tf.get_variable(name, **options)

    return masked(x, in_scope)


def get_masks() -> List[Variable]:
    return tf.get_collection(MASK_COLLECTION)


def get_thresholds() -> List[Variable]:
    return tf.get_collection(THRESHOLD_COLLECTION)


def get_weights() -> List[Variable]:
    return tf.get_collection(WEIGHT_COLLECTION)


def get_masked_weights() -> List[Tensor]:
    return tf.get_collection(MASKED_WEIGHT_COLLECTION)


def get_weight_sparsity() -> List[Tensor]:
    return list(map(tf.nn.zero_fraction, get_masks()))
