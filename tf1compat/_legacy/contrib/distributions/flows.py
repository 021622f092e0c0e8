"""Bijectors with weights: MAF (Papamakarios et al., 2017), Real NVP and its batch normalization (Dinh et al., 2017)."""

from typing import Any, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import Bijector
from tf1compat._backend.contrib.kinds import DType
from tf1compat._legacy import drift, layers
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat.errors import InvalidValueError, UnsupportedError

MASK_INCLUSIVE, MASK_EXCLUSIVE = "inclusive", "exclusive"


def _depth(x: Any) -> int:
    depth = x.shape.with_rank_at_least(1)[-1:].num_elements()
    if depth is None:
        raise UnsupportedError("A flow needs the size of its input's last axis. Give it with set_shape.")
    return depth


def _scale_and_shift(x: Any, shift: Any, log_scale: Any) -> Any:
    x = x if log_scale is None else x * tf.exp(log_scale)
    return x if shift is None else x + shift


def _unshift_and_unscale(y: Any, shift: Any, log_scale: Any) -> Any:
    y = y if shift is None else y - shift
    return y if log_scale is None else y * tf.exp(-log_scale)


def _log_volume(log_scale: Any, like: Any) -> Any:
    return tf.zeros([], like.dtype) if log_scale is None else tf.reduce_sum(log_scale, -1)


class MaskedAutoregressiveFlow(Bijector):
    def __init__(
        self,
        shift_and_log_scale_fn: Any,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        unroll_loop: bool = False,
        name: Optional[str] = None,
    ) -> None:
        super().__init__(None, is_constant_jacobian, validate_args, None, 1, name=name or "masked_autoregressive_flow")
        self._network, self._unrolls = shift_and_log_scale_fn, unroll_loop

    def _forward(self, x: Any) -> Any:
        # Each pass settles one more number of the event.
        y = tf.zeros_like(x)
        if self._unrolls:
            for _ in range(_depth(x)):
                y = _scale_and_shift(x, *self._network(y))
            return y
        self._network(y)  # a loop cannot make variables
        passes = x.shape.with_rank_at_least(1)[-1:].num_elements() or tf.shape(x)[-1]
        return tf.while_loop(
            lambda done, _: done < passes,
            lambda done, y: (done + 1, _scale_and_shift(x, *self._network(y))),
            (0, y),
            maximum_iterations=passes,
        )[1]

    def _inverse(self, y: Any) -> Any:
        return _unshift_and_unscale(y, *self._network(y))

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -_log_volume(self._network(y)[1], y)


def block_mask(
    num_blocks: int, n_in: int, n_out: int, mask_type: str = MASK_EXCLUSIVE, dtype: DType = tf.float32
) -> np.ndarray:
    """[outputs, inputs], with ones where a block of outputs sees the blocks before its own, or that one too."""
    inputs_each, outputs_each = n_in // num_blocks, n_out // num_blocks
    mask = np.zeros([n_out, n_in], dtype.base_dtype.as_numpy_dtype)
    for block in range(num_blocks):
        first_to_see = block + (mask_type == MASK_EXCLUSIVE)
        mask[first_to_see * outputs_each :, block * inputs_each : (block + 1) * inputs_each] = 1
    return mask


def masked_dense(
    inputs: Any,
    units: int,
    num_blocks: Any = None,
    exclusive: bool = False,
    kernel_initializer: Any = None,
    reuse: Any = None,
    name: Optional[str] = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """A dense layer in which each block of outputs sees the blocks of inputs up to its own (MADE)."""
    depth = _depth(inputs)
    mask = block_mask(num_blocks, depth, units, MASK_EXCLUSIVE if exclusive else MASK_INCLUSIVE, inputs.dtype).T
    initializer = kernel_initializer or tf.glorot_normal_initializer()

    def initialize(shape: Any, dtype: Any = None, partition_info: Any = None) -> Any:
        return initializer(shape, dtype, partition_info) * mask

    with tf.name_scope(name, "masked_dense", [inputs]):
        masking = dict(kernel_initializer=initialize, kernel_constraint=lambda kernel: kernel * mask)
        return layers.dense(inputs, units, *args, name=name, reuse=reuse, **masking, **kwargs)


def masked_autoregressive_default_template(
    hidden_layers: Any,
    shift_only: bool = False,
    activation: Any = tf.nn.relu,
    log_scale_min_clip: float = -5.0,
    log_scale_max_clip: float = 3.0,
    log_scale_clip_gradient: bool = False,
    name: Optional[str] = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    def network(x: Any) -> Any:
        depth, hidden = _depth(x), x
        for index, units in enumerate(hidden_layers):
            hidden = masked_dense(hidden, units, depth, index == 0, *args, activation=activation, **kwargs)
        outputs = masked_dense(hidden, depth if shift_only else 2 * depth, depth, False, *args, **kwargs)
        if shift_only:
            return outputs, None
        shift, log_scale = outputs[..., ::2], outputs[..., 1::2]
        clipped = tf.clip_by_value(log_scale, log_scale_min_clip, log_scale_max_clip)
        return shift, clipped if log_scale_clip_gradient else log_scale + tf.stop_gradient(clipped - log_scale)

    name = name or "masked_autoregressive_default_template"
    with tf.name_scope(name):
        return tf.make_template(name, network)


@never_calls("_cache_input_depth")
class RealNVP(Bijector):
    """Scales and shifts the rest of an event by a function of its first `num_masked` numbers."""

    def __init__(
        self,
        num_masked: int,
        shift_and_log_scale_fn: Any,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        name: Optional[str] = None,
    ) -> None:
        if num_masked < 1:
            raise InvalidValueError(f"num_masked must be positive, not {num_masked}.")
        super().__init__(None, is_constant_jacobian, validate_args, None, 1, name=name or "real_nvp")
        self._kept, self._network = num_masked, shift_and_log_scale_fn
        self._changed: Optional[int] = None

    def _coupling(self, x: Any) -> Any:
        if self._changed is None:
            if _depth(x) <= self._kept:
                raise InvalidValueError(f"num_masked must be below the event's size, {_depth(x)}, not {self._kept}.")
            self._changed = _depth(x) - self._kept
        return self._network(x[..., : self._kept], self._changed)

    def _couple(self, x: Any, change: Any) -> Any:
        return tf.concat([x[..., : self._kept], change(x[..., self._kept :], *self._coupling(x))], -1)

    def _forward(self, x: Any) -> Any:
        return self._couple(x, _scale_and_shift)

    def _inverse(self, y: Any) -> Any:
        return self._couple(y, _unshift_and_unscale)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return _log_volume(self._coupling(x)[1], x)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -self._forward_log_det_jacobian(y)


def real_nvp_default_template(
    hidden_layers: Any,
    shift_only: bool = False,
    activation: Any = tf.nn.relu,
    name: Optional[str] = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    def network(x: Any, output_units: int) -> Any:
        for units in hidden_layers:
            x = layers.dense(x, units, activation, *args, **kwargs)
        outputs = layers.dense(x, output_units if shift_only else 2 * output_units, None, *args, **kwargs)
        return (outputs, None) if shift_only else tuple(tf.split(outputs, 2, -1))

    # As in 1.15, `name` names the ops but not the variables.
    with tf.name_scope(name, "real_nvp_default_template"):
        return tf.make_template("real_nvp_default_template", network)


@never_calls("_validate_bn_layer _get_broadcast_fn _normalize _de_normalize")
class BatchNormalization(Bijector):
    """The inverse normalizes; the forward direction undoes that with the moving statistics."""

    def __init__(
        self,
        batchnorm_layer: Any = None,
        training: bool = True,
        validate_args: bool = False,
        name: str = "batch_normalization",
    ) -> None:
        layer = batchnorm_layer or layers.BatchNormalization(gamma_constraint=lambda gamma: tf.nn.relu(gamma) + 1e-6)
        if not isinstance(layer, layers.BatchNormalization) or layer.renorm or layer.virtual_batch_size:
            raise InvalidValueError(
                "batchnorm_layer must be a tf.layers.BatchNormalization without renorm or virtual batches."
            )
        self.batchnorm, self._is_training = layer, training
        rank = 1 if isinstance(layer.axis, int) else len(layer.axis)
        super().__init__(validate_args=validate_args, forward_min_event_ndims=rank, name=name)

    def _built(self, x: Any) -> Any:
        if not self.batchnorm.built:
            self.batchnorm.build(x.shape)
        return self.batchnorm

    def _forward(self, x: Any) -> Any:
        layer = self._built(x)
        shape = [size if axis in layer.axis else 1 for axis, size in enumerate(x.shape.as_list())]
        x = x - tf.reshape(layer.beta, shape) if layer.center else x
        x = x / tf.reshape(layer.gamma, shape) if layer.scale else x
        deviation = tf.sqrt(layer.moving_variance + layer.epsilon)
        return x * tf.reshape(deviation, shape) + tf.reshape(layer.moving_mean, shape)

    def _inverse(self, y: Any) -> Any:
        return self.batchnorm(y, training=self._is_training)

    def _log_gain(self, variance: Any) -> Any:
        gain = tf.reduce_sum(tf.log(self.batchnorm.gamma)) if self.batchnorm.scale else 0
        return gain - tf.reduce_sum(tf.log(variance + self.batchnorm.epsilon)) / 2

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return -self._log_gain(self._built(x).moving_variance)

    def _inverse_log_det_jacobian(self, y: Any, use_saved_statistics: bool = False) -> Any:
        layer = self._built(y)
        if use_saved_statistics or not self._is_training:
            return self._log_gain(layer.moving_variance)
        return self._log_gain(drift.moments(y, [axis for axis in range(y.shape.ndims) if axis not in layer.axis])[1])
