"""`tf.layers.dropout`, over the repaired `tf.nn.dropout`."""

from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.keras.legacy_layers import FollowsPhase, core, learning_phase, utils, without_autograph
from tf1compat._legacy import drift


class Dropout(FollowsPhase, core.Dropout):
    """Zeroes a share `rate` of its input while training, and scales up the rest."""

    @without_autograph
    def call(self, inputs: Any, training: Any = False) -> Any:
        def dropped() -> Any:
            return drift.dropout(inputs, noise_shape=self._mask_shape(inputs), seed=self.seed, rate=self.rate)

        phase = learning_phase() if training is None else training
        return utils.smart_cond(phase, dropped, lambda: tf.identity(inputs))

    def _mask_shape(self, inputs: Any) -> Any:
        if self.noise_shape is None or tf.is_tensor(self.noise_shape):
            return self.noise_shape
        sizes = tf.shape(inputs)
        return tf.stack([sizes[axis] if size is None else size for axis, size in enumerate(self.noise_shape)])


def dropout(
    inputs: Any, rate: Any = 0.5, noise_shape: Any = None, seed: Any = None, training: Any = False, name: Any = None
) -> Any:
    """Applies a new `Dropout` layer."""
    return Dropout(rate, noise_shape, seed, name)(inputs, training=training)
