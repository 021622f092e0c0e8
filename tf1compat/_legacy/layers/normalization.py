"""`tf.layers.batch_normalization`, which TensorFlow no longer ships."""

from typing import Any, Dict, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.keras.legacy_layers import FollowsPhase, base, constraints, initializers, regularizers
from tf1compat._legacy.layers.normalizing import Normalizing

_ZEROS = tf.zeros_initializer()
_ONES = tf.ones_initializer()
_PLAIN_SETTINGS = ("axis", "momentum", "epsilon", "center", "scale")
_SERIALIZED_SETTINGS = (
    (initializers, "beta_initializer gamma_initializer moving_mean_initializer moving_variance_initializer"),
    (regularizers, "beta_regularizer gamma_regularizer"),
    (constraints, "beta_constraint gamma_constraint"),
)


class BatchNormalization(FollowsPhase, Normalizing, base.Layer):
    """Normalizes by the batch's moments while training, and by their moving averages otherwise.

    The averages move only when the ops in `updates`, which are also put in UPDATE_OPS, are run.
    """

    def __init__(
        self,
        axis: Any = -1,
        momentum: Any = 0.99,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = _ZEROS,
        gamma_initializer: Any = _ONES,
        moving_mean_initializer: Any = _ZEROS,
        moving_variance_initializer: Any = _ONES,
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        renorm: bool = False,
        renorm_clipping: Optional[Dict[str, Any]] = None,
        renorm_momentum: Any = 0.99,
        fused: Optional[bool] = None,
        trainable: bool = True,
        virtual_batch_size: Optional[int] = None,
        adjustment: Any = None,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        if not isinstance(axis, (int, list, tuple)):
            raise errors.InvalidTypeError(f"Batch normalization needs an int or a list of ints as axis, not {axis!r}.")
        if renorm and not set(renorm_clipping or ()) <= {"rmin", "rmax", "dmax"}:
            raise errors.InvalidValueError(f"renorm_clipping takes the keys rmin, rmax and dmax: {renorm_clipping}")
        self.supports_masking = True
        self.axis: Any = axis if isinstance(axis, int) else list(axis)
        self.momentum, self.epsilon = momentum, epsilon
        self.center, self.scale = center, scale
        self.renorm, self.renorm_clipping, self.renorm_momentum = renorm, renorm_clipping or {}, renorm_momentum
        self.fused = fused is None or fused
        self.virtual_batch_size, self.adjustment = virtual_batch_size, adjustment
        given = locals()
        for kind, settings in _SERIALIZED_SETTINGS:
            for setting in settings.split():
                setattr(self, setting, kind.get(given[setting]))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> Dict[str, Any]:
        names = list(_PLAIN_SETTINGS)
        names += ["renorm", "renorm_clipping", "renorm_momentum"] if self.renorm else []
        names += [] if self.virtual_batch_size is None else ["virtual_batch_size"]
        config = {**super().get_config(), **{name: getattr(self, name) for name in names}}
        for kind, settings in _SERIALIZED_SETTINGS:
            config.update({setting: kind.serialize(getattr(self, setting)) for setting in settings.split()})
        return config


def batch_normalization(
    inputs: Any,
    axis: Any = -1,
    momentum: Any = 0.99,
    epsilon: float = 1e-3,
    center: bool = True,
    scale: bool = True,
    beta_initializer: Any = _ZEROS,
    gamma_initializer: Any = _ONES,
    moving_mean_initializer: Any = _ZEROS,
    moving_variance_initializer: Any = _ONES,
    beta_regularizer: Any = None,
    gamma_regularizer: Any = None,
    beta_constraint: Any = None,
    gamma_constraint: Any = None,
    training: Any = False,
    trainable: bool = True,
    name: Any = None,
    reuse: Any = None,
    renorm: bool = False,
    renorm_clipping: Optional[Dict[str, Any]] = None,
    renorm_momentum: Any = 0.99,
    fused: Optional[bool] = None,
    virtual_batch_size: Optional[int] = None,
    adjustment: Any = None,
) -> Any:
    """Applies a new `BatchNormalization` layer, whose variables live in the variable scope `name`."""
    settings = {key: value for key, value in locals().items() if key not in ("inputs", "training", "reuse")}
    return BatchNormalization(_scope=name, _reuse=reuse, **settings)(inputs, training=training)
