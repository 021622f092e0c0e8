"""The variables and the arithmetic of 1.15's batch normalization, for `tf.layers` and Keras alike.

Ioffe and Szegedy, "Batch Normalization" (2015); Ioffe, "Batch Renormalization" (2017).
"""

import contextlib
from typing import Any, Iterator, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.keras import legacy_layers
from tf1compat._backend.keras.legacy_layers import base, utils, without_autograph
from tf1compat._legacy import drift
from tf1compat._types import Tensor, TensorLike, Variable

_FUSED_FORMATS = {1: "NCHW", 3: "NHWC"}
_AnyLayer: Any = object

#: A factor and a shift; None stands for 1 and for 0.
Affine = Tuple[Any, Any]


def _chain(first: Affine, second: Affine) -> Affine:
    factor, shift = first
    if second[0] is not None:
        factor, shift = factor * second[0], shift * second[0]
    return factor, shift if second[1] is None else shift + second[1]


def _only_in_training(training: Any, affine: Affine) -> Affine:
    factor, shift = affine
    return (
        utils.smart_cond(training, lambda: factor, lambda: tf.ones_like(factor)),
        utils.smart_cond(training, lambda: shift, lambda: tf.zeros_like(shift)),
    )


class Normalizing(_AnyLayer):
    """A mixin for a layer that keeps batch normalization's arguments as attributes.

    Subclasses override single steps, so the steps that 1.15 had as methods keep its names and parameters.
    """

    axis: Any
    fused: bool
    #: Scripts set this to False to make the fused kernel keep the moving variance that the plain ops would.
    _bessels_correction_test_only = True

    def build(self, input_shape: Any) -> None:
        input_shape = tf.TensorShape(input_shape)
        if not input_shape.ndims:
            raise errors.InvalidValueError(f"Batch normalization needs input of a known rank, not {input_shape}.")
        sizes = input_shape.as_list()
        axes = self._checked_axes(sizes)
        self.input_spec = self._spec_class()(ndim=len(sizes), axes={axis: sizes[axis] for axis in axes})
        # Later releases fuse 5-D input too, which changes the moving variance by Bessel's correction.
        plain = not self.renorm and self.virtual_batch_size is None and self.adjustment is None
        self.fused = bool(self.fused and plain and len(sizes) == 4 and axes in ([1], [3]))

        self._spread_shape = [size if axis in axes else 1 for axis, size in enumerate(sizes)]
        if self.virtual_batch_size is not None:
            self._spread_shape.insert(0, 1)
            axes = [axis + 1 for axis in axes]
        self.axis = axes
        self._is_flat = len(axes) == 1 and self.virtual_batch_size is None
        self._weight_shape = [sizes[axes[0]]] if self._is_flat else self._spread_shape
        if self.fused:
            self._data_format = _FUSED_FORMATS[axes[0]]

        self.gamma = self._add_learned("gamma") if self.scale else None
        self.beta = self._add_learned("beta") if self.center else None
        with self._unpartitioned():
            self.moving_mean = self._add_average("moving_mean", self.moving_mean_initializer)
            self.moving_variance = self._add_average("moving_variance", self.moving_variance_initializer)
            if self.renorm:
                self.moving_stddev = self._add_average("moving_stddev", self._initial_stddev)
                self.renorm_mean = self._add_average("renorm_mean", self.moving_mean_initializer)
                self.renorm_stddev = self._add_average("renorm_stddev", self._initial_stddev)
        self.built = True

    @property
    def _param_dtype(self) -> tf.DType:
        dtype = tf.as_dtype(self.dtype or tf.float32)
        return tf.float32 if dtype in (tf.float16, tf.bfloat16) else dtype

    def _spec_class(self) -> Any:
        return base.InputSpec

    def _checked_axes(self, sizes: List[Optional[int]]) -> List[int]:
        given = [self.axis] if isinstance(self.axis, int) else list(self.axis)
        axes = [axis + len(sizes) if axis < 0 else axis for axis in given]
        if len(set(axes)) < len(axes) or not all(0 <= axis < len(sizes) for axis in axes):
            problem = f"axis {self.axis} does not name distinct dimensions of the input shape {sizes}"
        elif any(sizes[axis] is None for axis in axes):
            problem = f"the input shape {sizes} must be known along axis {self.axis}"
        elif self.virtual_batch_size is None:
            return axes
        elif self.virtual_batch_size <= 0:
            problem = f"virtual_batch_size must be positive, not {self.virtual_batch_size}"
        elif 0 in axes or self.adjustment is not None:
            problem = "virtual_batch_size goes neither with axis 0 nor with an adjustment"
        else:
            return axes
        raise errors.InvalidValueError(f"Batch normalization {self.name!r}: {problem}.")

    def _add_learned(self, name: str) -> Any:
        options = {kind: getattr(self, f"{name}_{kind}") for kind in ("initializer", "regularizer", "constraint")}
        return self.add_weight(name, self._weight_shape, self._param_dtype, trainable=True, **options)

    def _add_average(self, name: str, initializer: Any) -> Any:
        return self.add_weight(
            name,
            self._weight_shape,
            self._param_dtype,
            initializer,
            trainable=False,
            synchronization=tf.VariableSynchronization.ON_READ,
            aggregation=tf.VariableAggregation.MEAN,
        )

    def _initial_stddev(self, *args: Any, **kwargs: Any) -> Any:
        return tf.sqrt(self.moving_variance_initializer(*args, **kwargs))

    @contextlib.contextmanager
    def _unpartitioned(self) -> Iterator[None]:
        """A partitioned variable cannot be assigned to."""
        scope = legacy_layers.scope_of(self)
        if scope is None:
            yield
            return
        partitioner = scope.partitioner
        scope.set_partitioner(None)
        try:
            yield
        finally:
            scope.set_partitioner(partitioner)

    @without_autograph
    def call(self, inputs: Any, training: Any = False) -> Any:
        training = self._get_training_value(training)
        if self.fused:
            return self._fused_batch_norm(inputs, training=training)
        if self.virtual_batch_size is None:
            return self._normalize(inputs, training)
        example = [-1, *inputs.shape.as_list()[1:]]
        return tf.reshape(self._normalize(tf.reshape(inputs, [self.virtual_batch_size, *example]), training), example)

    def _get_training_value(self, training: Optional[TensorLike] = None) -> TensorLike:
        return legacy_layers.learning_phase() if training is None else training

    def _assign_moving_average(
        self, variable: Variable, value: Tensor, momentum: TensorLike, inputs_size: Optional[Tensor]
    ) -> Tensor:
        dtype = variable.dtype.base_dtype
        with tf.name_scope("AssignMovingAvg") as name, tf.colocate_with(variable):
            step = (variable - tf.cast(value, dtype)) * tf.cast(1.0 - momentum, dtype)
            if inputs_size is not None:
                step = tf.where_v2(inputs_size > 0, step, tf.zeros_like(step))
            return tf.assign_sub(variable, step, name=name)

    def _assign_new_value(self, variable: Variable, value: Tensor) -> Tensor:
        with tf.name_scope("AssignNewValue") as name, tf.colocate_with(variable):
            return tf.assign(variable, value, name=name)

    def _move_towards(self, average: Variable, value: Tensor, momentum: TensorLike) -> Tensor:
        return self._assign_moving_average(average, value, momentum, None)

    def _fused_batch_norm(self, inputs: Any, training: Any) -> Any:
        gamma = self.gamma if self.scale else tf.constant(1.0, self._param_dtype, self._weight_shape)
        beta = self.beta if self.center else tf.constant(0.0, self._param_dtype, self._weight_shape)

        def kernel(**statistics: Any) -> Any:
            layout = self._data_format
            return drift.fused_batch_norm(inputs, gamma, beta, epsilon=self.epsilon, data_format=layout, **statistics)

        outputs, mean, variance = utils.smart_cond(
            training, kernel, lambda: kernel(mean=self.moving_mean, variance=self.moving_variance, is_training=False)
        )
        if utils.constant_value(training) in (None, True):
            if not self._bessels_correction_test_only:
                count = tf.cast(tf.size(inputs) // tf.size(variance), variance.dtype)
                variance *= (count - 1) / count
            momentum = utils.smart_cond(training, lambda: tf.cast(self.momentum, tf.float32), lambda: 1.0)
            self.add_update(lambda: self._move_towards(self.moving_mean, mean, momentum))
            self.add_update(lambda: self._move_towards(self.moving_variance, variance, momentum))
        return outputs

    def _spread(self, weight: Any) -> Any:
        """Makes a value of the weights' shape broadcast against the input."""
        if weight is None or not self._is_flat or self.axis[0] == len(self._spread_shape) - 1:
            return weight
        return tf.reshape(weight, self._spread_shape)

    def _normalize(self, inputs: Any, training: Any) -> Any:
        affine = self._spread(self.gamma), self._spread(self.beta)
        mean, variance = self.moving_mean, self.moving_variance
        if utils.constant_value(training) in (None, True):
            if self.adjustment:
                affine = _chain(_only_in_training(training, self.adjustment(tf.shape(inputs))), affine)
            mean, variance = self._statistics(inputs, training)
            seen = [mean, variance]
            if self.virtual_batch_size is not None:
                seen = [tf.reduce_mean(moment, axis=1, keepdims=True) for moment in seen]
            if self.renorm:
                r, d, *seen = self._renorm_correction_and_moments(seen[0], seen[1], training, None)
                r, d = tf.stop_gradient(r, name="renorm_r"), tf.stop_gradient(d, name="renorm_d")
                affine = _chain((self._spread(r), self._spread(d)), affine)
            self._add_updates(seen[0], seen[1], training)

        def cast(value: Any) -> Any:
            return None if value is None else tf.cast(value, inputs.dtype)

        mean, variance = self._spread(cast(mean)), self._spread(cast(variance))
        outputs = tf.nn.batch_normalization(inputs, mean, variance, cast(affine[1]), cast(affine[0]), self.epsilon)
        outputs.set_shape(inputs.shape)
        return outputs

    def _moments(self, inputs: Tensor, reduction_axes: List[int], keep_dims: bool) -> Tuple[Tensor, Tensor]:
        return drift.moments(inputs, reduction_axes, keep_dims=keep_dims)

    def _statistics(self, inputs: Any, training: Any) -> Tuple[Any, Any]:
        kept = self.axis if self.virtual_batch_size is None else [1, *self.axis]
        across = [axis for axis in range(inputs.shape.ndims) if axis not in kept]
        mean, variance = self._moments(tf.cast(inputs, self._param_dtype), across, keep_dims=not self._is_flat)
        return (
            utils.smart_cond(training, lambda: mean, lambda: tf.convert_to_tensor(self.moving_mean)),
            utils.smart_cond(training, lambda: variance, lambda: tf.convert_to_tensor(self.moving_variance)),
        )

    def _renorm_correction_and_moments(
        self, mean: Tensor, variance: Tensor, training: TensorLike, inputs_size: Optional[Tensor]
    ) -> Tuple[Tensor, ...]:
        """The paper's r and d, and the moments, made to wait for the renorm averages to move."""
        stddev = tf.sqrt(variance + self.epsilon)
        usual_stddev = tf.maximum(self.renorm_stddev, tf.sqrt(tf.cast(self.epsilon, stddev.dtype)))
        r, d = stddev / usual_stddev, (mean - self.renorm_mean) / usual_stddev
        with tf.control_dependencies([r, d]):
            read = tf.identity(mean), tf.identity(stddev)

        def move(average: Any, value: Any) -> Any:
            return utils.smart_cond(
                training,
                lambda: self._assign_moving_average(average, value, self.renorm_momentum, inputs_size),
                lambda: tf.identity(average),
            )

        with tf.control_dependencies([move(self.renorm_mean, read[0]), move(self.renorm_stddev, read[1])]):
            moments = [tf.identity(mean), tf.identity(variance)]
        limits = self.renorm_clipping
        r = r if limits.get("rmin") is None else tf.maximum(r, limits["rmin"])
        r = r if limits.get("rmax") is None else tf.minimum(r, limits["rmax"])
        d = d if limits.get("dmax") is None else tf.minimum(tf.maximum(d, -limits["dmax"]), limits["dmax"])
        return (*_only_in_training(training, (r, d)), *moments)

    def _add_updates(self, mean: Any, variance: Any, training: Any) -> None:
        def move_mean() -> Any:
            return self._move_towards(self.moving_mean, mean, self.momentum)

        def move_variance() -> Any:
            if not self.renorm:
                return self._move_towards(self.moving_variance, variance, self.momentum)
            stddev = self._move_towards(self.moving_stddev, tf.sqrt(variance + self.epsilon), self.momentum)
            return self._assign_new_value(self.moving_variance, tf.nn.relu(stddev * stddev - self.epsilon))

        self.add_update(lambda: utils.smart_cond(training, move_mean, lambda: self.moving_mean))
        self.add_update(lambda: utils.smart_cond(training, move_variance, lambda: self.moving_variance))
