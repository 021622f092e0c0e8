"""The private parts of a Keras 2 layer that 1.15's behaviour has to reach."""

import functools
import types
from typing import Callable, Dict, List, Optional, Tuple

import numpy as np
from tensorflow.python.keras.utils.generic_utils import to_snake_case

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.legacy_layers import without_autograph
from tf1compat._backend.keras.one_family import Mixin
from tf1compat._types import Fetches, Layer, Tensor, Variable

Draw = Callable[..., Tensor]


def exported_names(real: type) -> Dict[str, Tuple[str, ...]]:
    """Class attributes by which Keras writes a subclass into a model's config as the real class."""
    return {name: value for name, value in vars(real).items() if name.startswith("_keras_api_names")}


class _Draws:
    """A layer's random generator, with some of its methods replaced."""

    def __init__(self, generator: object, methods: Dict[str, Draw]) -> None:
        vars(self).update(methods, generator=generator)

    def __getattr__(self, name: str) -> object:
        return getattr(object.__getattribute__(self, "generator"), name)


def draw_with(layer: object, **methods: Draw) -> None:
    """Makes a layer draw through these functions. Releases without generators call the backend as 1.15 did."""
    generator = vars(layer).get("_random_generator")
    if generator is not None:
        vars(layer)["_random_generator"] = _Draws(generator, methods)


def note_static_shape(tensor: Tensor) -> None:
    """Gives a tensor the attribute from which code for stand-alone Keras reads its shape."""
    if hasattr(tensor, "shape") and tensor.shape.ndims is not None:
        tensor._keras_shape = tuple(tensor.shape.as_list())


def holder_of(layers: List[Layer]) -> types.SimpleNamespace:
    """As much of a model as Keras's HDF5 loaders ask for."""
    return types.SimpleNamespace(
        layers=layers, _trainable_weights=[], _non_trainable_weights=[], _flatten_layers=lambda: layers
    )


def _taking_any_trainable(construct: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(construct)
    def __init__(self: Layer, trainable: object = True, *args: object, **kwargs: object) -> None:
        is_loose = trainable is None or isinstance(trainable, (int, np.bool_, np.integer))
        construct(self, bool(trainable) if is_loose else trainable, *args, **kwargs)
        if is_loose:
            vars(self)["_trainable"] = trainable

    return __init__


@functools.lru_cache(maxsize=None)
def take_any_trainable() -> None:
    """0, 1 and None will do in eager mode too. A mixin's `__init__` would hide each layer's signature from Keras."""
    base = keras2.internal("base_layer", "Layer")
    _patches.replace("trainable", base, "__init__", _taking_any_trainable(base.__init__))


class NamingHook:
    """Gives an unnamed layer 1.15's name for it: `conv_lst_m2d`, where Keras 2 says `conv_lstm2d`."""

    _numbers_the_first = False

    def _init_set_name(self, name: Optional[str], zero_based: bool = True) -> None:
        if not name:
            plain = to_snake_case(type(self).__name__)
            unique = keras2.internal("backend", "unique_object_name")
            name = unique(plain, zero_based=True)
            # Not by counting from one: that would clash with the layers that Keras makes itself.
            if name == plain and self._numbers_the_first:
                name = unique(plain, zero_based=True)
        super()._init_set_name(name)  # type: ignore[misc]


class ConvolutionHook(Mixin):
    """A convolution goes through `_convolution_op`, which `build` sets, and which scripts call or replace."""

    def build(self, input_shape: tf.TensorShape) -> None:
        super().build(input_shape)
        if hasattr(super(), "convolution_op"):
            self._convolution_op = self._convolve

    @without_autograph
    def _convolve(self, inputs: Tensor, kernel: Tensor) -> Tensor:
        return super().convolution_op(inputs, kernel)

    @without_autograph
    def convolution_op(self, inputs: Tensor, kernel: Tensor) -> Tensor:
        return getattr(self, "_convolution_op", self._convolve)(inputs, kernel)

    def _compute_causal_padding(self, inputs: Optional[Tensor] = None) -> List[List[int]]:
        """1.15's took no argument. Keras 2's wants one only to count the dimensions of the batch."""
        return super()._compute_causal_padding(tf.TensorSpec([None] * 3) if inputs is None else inputs)


class CudnnHook(Mixin):
    """A CuDNN layer goes through `run_without_gpu` where its kernel could not run."""

    @without_autograph
    def _process_batch(self, inputs: Tensor, initial_state: List[Tensor]) -> Tuple[Tensor, List[Tensor]]:
        run = super()._process_batch if tf.config.get_visible_devices("GPU") else self.run_without_gpu
        return run(inputs, initial_state)


class OwnsVariables(Mixin):
    """A `Lambda` counts the variables that its function makes as its weights, and makes only one for each name."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        super().__init__(*args, **kwargs)
        # Object-based checkpoints have this attribute's name in their keys.
        self._variable_dict: Dict[str, Variable] = {}

    def _own_variable(self, make: Callable[..., Variable], **options: object) -> Variable:
        name = str(options["name"])
        if name not in self._variable_dict:
            variable = self._variable_dict[name] = make(**options)
            (self._trainable_weights if variable.trainable else self._non_trainable_weights).append(variable)
            keras2.internal("backend", "track_variable")(variable)
        return self._variable_dict[name]

    @without_autograph
    def call(self, inputs: Fetches, mask: Fetches = None, training: Fetches = None) -> Fetches:
        offered = [("mask", mask, self._fn_expects_mask_arg), ("training", training, self._fn_expects_training_arg)]
        arguments = {**self.arguments, **{name: value for name, value, is_taken in offered if is_taken}}
        with tf.variable_creator_scope(self._own_variable):
            return self.function(inputs, **arguments)


class StandaloneHooks:
    """Stand-alone Keras numbered layers from `dense_1`, and let a layer assign its lists of weights."""

    _numbers_the_first = True
    _repeats_shared_losses = False

    @property
    def trainable_weights(self) -> List[Variable]:
        return super().trainable_weights  # type: ignore[misc]

    @trainable_weights.setter
    def trainable_weights(self, weights: List[Variable]) -> None:
        vars(self)["_trainable_weights"] = list(weights)

    @property
    def non_trainable_weights(self) -> List[Variable]:
        return super().non_trainable_weights  # type: ignore[misc]

    @non_trainable_weights.setter
    def non_trainable_weights(self, weights: List[Variable]) -> None:
        # Keras has already listed each variable that is an attribute, by that variable's own flag.
        others = [weight for weight in vars(self)["_trainable_weights"] if all(weight is not one for one in weights)]
        vars(self).update(_trainable_weights=others, _non_trainable_weights=list(weights))
