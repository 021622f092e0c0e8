"""`tf.keras.layers`. Each attribute is a stand-in for Keras 2's class of that name."""

import functools
import inspect
import numbers
from typing import Any, Callable, Dict, Tuple

from tf1compat import _repairs
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.keras_hooks import ConvolutionHook, NamingHook, OwnsVariables, draw_with
from tf1compat._backend.keras.one_family import HoldsTfLayers, input_spec_class, is_tf_layer
from tf1compat._legacy import drift
from tf1compat._legacy.keras import activations, cudnn
from tf1compat._legacy.keras.lambda_loading import LoadsOldFunctions
from tf1compat._legacy.keras.parameters import ShowsConstructor, old_constructor
from tf1compat._legacy.keras.recurrent import Cell, Recurrent, TakesCell, TakesCells
from tf1compat._legacy.keras.regularizers import as_l1l2
from tf1compat._legacy.keras.stand_ins import Mixin, stand_in
from tf1compat._legacy.layers import without_autograph
from tf1compat._legacy.layers.normalizing import Normalizing
from tf1compat._types import Tensor


class OldMethods(NamingHook, HoldsTfLayers, ShowsConstructor):
    """The methods and arguments that Keras 2 took away from every layer."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("activation", "recurrent_activation"):
            value = activations.as_ours(value)
        super().__setattr__(name, as_l1l2(value) if name.endswith("_regularizer") else value)

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return self(inputs, *args, **kwargs)

    def add_variable(self, *args: Any, **kwargs: Any) -> Any:
        return self.add_weight(*args, **kwargs)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """`inputs` says nothing new: as in 1.15, the graph shows what an update depends on."""
        super().add_update(updates)


class _BatchNormalization(Normalizing):
    def _spec_class(self) -> Any:
        return keras2.public("layers.InputSpec")

    @without_autograph
    def call(self, inputs: Any, training: Any = None) -> Any:
        return super().call(inputs, training)


class _LayerNormalization(Mixin):
    @without_autograph
    def call(self, inputs: Any) -> Any:
        spread = [size if axis in self.axis else 1 for axis, size in enumerate(inputs.shape.as_list())]
        beta, gamma = (None if weight is None else tf.reshape(weight, spread) for weight in (self.beta, self.gamma))
        mean, variance = drift.moments(inputs, list(self.axis), keep_dims=True)
        return tf.nn.batch_normalization(inputs, mean, variance, beta, gamma, self.epsilon)


class _TimeDistributed(Mixin):
    def __init__(self, layer: Any, **kwargs: Any) -> None:
        # Keras refuses a layer of tf.layers, though it can work with one.
        super().__init__(keras2.public("layers.Layer")(name="unused") if is_tf_layer(layer) else layer, **kwargs)
        if is_tf_layer(layer):
            self.layer = layer


class _Softmax(Mixin):
    """Passes a mask on, and does not apply it."""

    @without_autograph
    def call(self, inputs: Tensor) -> Tensor:
        return tf.nn.softmax(inputs, self.axis)


class _ReLU(Mixin):
    """Ends a mask."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        self.supports_masking = False


class _RepeatVector(Mixin):
    def __init__(self, n: int, **kwargs: object) -> None:
        """Keras 2 takes only Python's own integers."""
        super().__init__(1, **kwargs)
        self.n = int(n) if isinstance(n, (numbers.Integral, tf.Dimension)) else n


class _Noisy(Mixin):
    """Makes the random ops that 1.15 made, with the same seeds."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        seed = getattr(self, "seed", None)
        draw_with(
            self,
            dropout=lambda inputs, rate, noise_shape=None: drift.dropout_v2(inputs, rate, noise_shape, seed),
            random_normal=functools.partial(keras2.public("backend.random_normal"), seed=seed),
            random_uniform=functools.partial(keras2.public("backend.random_uniform"), seed=seed),
        )


_NOISY = "AlphaDropout Dropout GaussianDropout GaussianNoise SpatialDropout1D SpatialDropout2D SpatialDropout3D"
_REPAIRS: Dict[str, Tuple[type, ...]] = {
    "BatchNormalization": (_BatchNormalization,),
    "CuDNNGRU": (cudnn.Gru,),
    "CuDNNLSTM": (cudnn.Lstm,),
    "Lambda": (OwnsVariables, LoadsOldFunctions),
    "LayerNormalization": (_LayerNormalization,),
    "RNN": (TakesCell, Recurrent),
    "ReLU": (_ReLU,),
    "RepeatVector": (_RepeatVector,),
    "Softmax": (_Softmax,),
    "StackedRNNCells": (TakesCells,),
    "TimeDistributed": (_TimeDistributed,),
    **dict.fromkeys(("Conv1D", "Conv2D", "Conv3D"), (ConvolutionHook,)),
    **dict.fromkeys(("ConvLSTM2D", "GRU", "LSTM", "SimpleRNN"), (Recurrent,)),
    **dict.fromkeys(("GRUCell", "LSTMCell", "SimpleRNNCell"), (Cell,)),
    **dict.fromkeys(_NOISY.split(), (_Noisy,)),
}


def layer_class(name: str, *mixins: type) -> Any:
    """The stand-in for a layer class, with further `mixins` in front."""
    real = keras2.public(f"layers.{name}")
    repairs = () if _repairs.is_off(f"keras.layers.{real.__name__}") else _REPAIRS.get(real.__name__, ())
    return stand_in(real, *old_constructor(real, *mixins, *repairs), OldMethods)


def merge_function(layer: Any) -> Callable[..., Any]:
    """`concatenate` for `Concatenate`."""

    def merge(inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return layer(*args, **kwargs)(inputs)

    merge.__name__ = merge.__qualname__ = layer.__name__.lower()
    own, *rest = inspect.signature(layer.__init__).parameters.values()
    vars(merge)["__signature__"] = inspect.Signature([own.replace(name="inputs"), *rest])
    return merge


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "InputSpec":
        return input_spec_class()
    return layer_class(name) if name[0].isupper() else merge_function(layer_class(name.title()))
