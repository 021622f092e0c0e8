"""The scope-aware layers and cells that TensorFlow still ships privately, whichever Keras is installed."""

import sys
from types import ModuleType
from typing import Callable, Optional, TypeVar, Union

from tensorflow.python.keras import backend as _private_backend
from tensorflow.python.keras import constraints, initializers, regularizers
from tensorflow.python.layers import base, convolutional, core, pooling, utils
from tensorflow.python.ops import rnn_cell_impl
from tensorflow.python.ops.variable_scope import VariableScope

from tf1compat._types import Tensor

__all__ = ["base", "constraints", "convolutional", "core", "initializers", "pooling", "regularizers", "utils"]

Function = TypeVar("Function", bound=Callable[..., object])

#: The module that defines the cells. Later releases re-export only some of its names from `rnn_cell_impl`.
cells = sys.modules[rnn_cell_impl.RNNCell.__module__]
zero_state_tensors = rnn_cell_impl._zero_state_tensors
concat_shapes = rnn_cell_impl._concat
assert_like_rnncell = rnn_cell_impl.assert_like_rnncell

_style = sys.modules[base.Layer.__module__]
keras_style_scope = _style.keras_style_scope
set_keras_style = _style.set_keras_style
add_to_collections = _style._add_elements_to_collection


def without_autograph(call: Function) -> Function:
    """Spares a layer's `call` AutoGraph's slow rewriting. Unlike `do_not_convert`, it keeps the signature."""
    vars(call)["autograph_info__"] = None
    return call


def scope_of(layer: object) -> Optional[VariableScope]:
    """The variable scope of a layer, or None before its first call and for a Keras layer."""
    return getattr(layer, "_scope", None)


def _keras_backend() -> ModuleType:
    """Keras 2's backend where that is in use."""
    for name in ("tf_keras.src.backend", "keras.src.backend", "keras.backend"):
        if hasattr(sys.modules.get(name), "global_learning_phase_is_set"):
            return sys.modules[name]
    return _private_backend


def learning_phase() -> Union[int, Tensor]:
    """What `training=None` stands for."""
    return _keras_backend().learning_phase()


class FollowsPhase:
    """A mixin for a layer that, called without `training`, obeys `keras.backend.set_learning_phase`."""

    def __call__(self, inputs: Tensor, *args: object, **kwargs: object) -> Tensor:
        if not args and _keras_backend().global_learning_phase_is_set():
            kwargs.setdefault("training", learning_phase())
        return super().__call__(inputs, *args, **kwargs)  # type: ignore[misc]
