"""Ops that round a tensor to a few levels, within a range that they learn from it."""

from typing import Any, Callable, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib.moving_averages import assign_moving_average
from tf1compat._types import Tensor, Variable


def FixedQuantize(inputs: Tensor, init_min: float = -6.0, init_max: float = 6.0, scope: Optional[str] = None) -> Tensor:
    with tf.name_scope(scope, "FixedQuantize", [inputs]):
        return tf.fake_quant_with_min_max_args(inputs, init_min, init_max)


def _range(inputs: Tensor, per_channel: bool, bits: int, narrow: bool, symmetric: bool) -> Any:
    """The least and the greatest value, widened to hold zero or to lie evenly about it."""
    axes = list(range(len(inputs.shape) - 1)) if per_channel else None
    low, high = tf.reduce_min(inputs, axes, name="BatchMin"), tf.reduce_max(inputs, axes, name="BatchMax")
    if not symmetric:
        return tf.minimum(low, 0.0), tf.maximum(high, 0.0)
    # A full range has one level more below zero than above.
    mirror = -1.0 if narrow else 2.0 ** (1 - bits) - 1.0
    return tf.minimum(low, high / mirror), tf.maximum(high, low * mirror)


def _quantize(
    inputs: Tensor,
    update: Optional[Callable[[Variable, Tensor, str], Tensor]],
    per_channel: bool,
    start: Any,
    collection: Optional[str],
    name: str,
    reuse: Optional[bool],
    bits: int,
    narrow: bool,
    symmetric: bool,
) -> Tensor:
    with tf.variable_scope(None, name, [inputs], reuse=reuse) as scope:
        scope.set_partitioner(None)
        assert not per_channel or len(inputs.shape) in (1, 2, 4), f"{name}: per_channel needs rank 1, 2 or 4."
        limits = [
            tf.get_variable(
                end,
                inputs.shape[-1:] if per_channel else [],
                initializer=tf.constant_initializer(value),
                trainable=False,
                collections=[collection or tf.GraphKeys.GLOBAL_VARIABLES, tf.GraphKeys.GLOBAL_VARIABLES],
                aggregation=tf.VariableAggregation.MEAN,
            )
            for end, value in zip(("min", "max"), start)
        ]
        if update:
            seen = _range(inputs, per_channel, bits, narrow, symmetric)
            limits = list(map(update, limits, seen, ("AssignMin", "AssignMax")))
        rounded = tf.fake_quant_with_min_max_vars_per_channel if per_channel else tf.fake_quant_with_min_max_vars
        return rounded(inputs, *limits, num_bits=bits, narrow_range=narrow)


def LastValueQuantize(
    inputs: Tensor,
    per_channel: bool = False,
    init_min: float = -6.0,
    init_max: float = 6.0,
    vars_collection: Optional[str] = None,
    name_prefix: str = "LastValueQuant",
    reuse: Optional[bool] = None,
    is_training: bool = True,
    num_bits: int = 8,
    narrow_range: bool = False,
    symmetric: bool = False,
) -> Tensor:
    def keep(limit: Variable, value: Tensor, name: str) -> Tensor:
        return tf.assign(limit, value, name=f"{name}Last")

    options = vars_collection, name_prefix, reuse, num_bits, narrow_range, symmetric
    return _quantize(inputs, keep if is_training else None, per_channel, (init_min, init_max), *options)


def MovingAvgQuantize(
    inputs: Tensor,
    per_channel: bool = False,
    init_min: float = -6.0,
    init_max: float = 6.0,
    ema_decay: float = 0.999,
    vars_collection: Optional[str] = tf.GraphKeys.MOVING_AVERAGE_VARIABLES,
    name_prefix: str = "MovingAvgQuantize",
    reuse: Optional[bool] = None,
    is_training: bool = True,
    num_bits: int = 8,
    narrow_range: bool = False,
    symmetric: bool = False,
) -> Tensor:
    def blend(limit: Variable, value: Tensor, name: str) -> Tensor:
        return assign_moving_average(limit, value, ema_decay, name=f"{name}Ema")

    options = vars_collection, name_prefix, reuse, num_bits, narrow_range, symmetric
    return _quantize(inputs, blend if is_training else None, per_channel, (init_min, init_max), *options)
