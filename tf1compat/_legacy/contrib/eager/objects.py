"""Iterators, savers and networks as early eager code spelled them."""

import inspect
from typing import Any, List, Optional

from tf1compat._backend import tf
from tf1compat._legacy.layers import Layer, without_autograph
from tf1compat.errors import InvalidTypeError, UnsupportedError


def _need_eager(name: str, instead: str) -> None:
    if not tf.executing_eagerly():
        raise UnsupportedError(f"tf.contrib.eager.{name} needs tf.enable_eager_execution(). In a graph, use {instead}.")


def Iterator(dataset: Any) -> Any:
    _need_eager("Iterator", "dataset.make_one_shot_iterator()")
    return iter(dataset)


class Saver:
    def __init__(self, var_list: Any) -> None:
        _need_eager("Saver", "tf.train.Saver")
        self._saver = tf.train.Saver(var_list)

    def save(self, file_prefix: str, global_step: Any = None) -> str:
        return self._saver.save(None, file_prefix, global_step, write_meta_graph=False)

    def restore(self, file_prefix: str) -> None:
        self._saver.restore(None, file_prefix)


def get_optimizer_variables(optimizer: Any) -> List[Any]:
    return optimizer.variables()


def _distinct(variables: List[Any]) -> List[Any]:
    return list({id(variable): variable for variable in variables}.values())


class Network(Layer):  # type: ignore[misc, valid-type]
    """A layer made of layers. A subclass passes each to `track_layer`, and implements `call`."""

    def __init__(self, name: Optional[str] = None) -> None:
        super().__init__(name=name)
        self._parts: List[Any] = []

    def track_layer(self, layer: Any) -> Any:
        if not isinstance(layer, Layer):
            raise InvalidTypeError(f"track_layer takes a tf.layers.Layer, not {type(layer).__name__}.")
        if not any(layer is part for part in self._parts):
            self._parts.append(layer)
        return layer

    @property
    def layers(self) -> List[Any]:
        return list(self._parts)

    # Gathered here, since a Layer of tf.layers does not look into its attributes for other layers.
    @property
    def trainable_weights(self) -> List[Any]:
        found = [*super().trainable_weights, *(weight for part in self._parts for weight in part.trainable_weights)]
        return _distinct(found) if self.trainable else []

    @property
    def non_trainable_weights(self) -> List[Any]:
        inner = [part.non_trainable_weights if self.trainable else part.weights for part in self._parts]
        return _distinct([*super().non_trainable_weights, *(weight for weights in inner for weight in weights)])

    def get_layer(self, name: Optional[str] = None, index: Optional[int] = None) -> Any:
        return {part.name: part for part in self._parts}[name] if index is None else self._parts[index]


class Sequential(Network):
    """Calls layers and functions in turn. Those whose `call` has a `training` argument are given it."""

    def __init__(self, layers_funcs: Any = None, name: Optional[str] = None) -> None:
        super().__init__(name)
        self._steps: List[Any] = []
        for step in layers_funcs or []:
            self.add(step)

    def add(self, layer_func: Any) -> None:
        self._steps.append(self.track_layer(layer_func) if isinstance(layer_func, Layer) else layer_func)

    @without_autograph
    def call(self, inputs: Any, training: Any = None) -> Any:
        for step in self._steps:
            takes_mode = (
                training is not None and "training" in inspect.signature(getattr(step, "call", step)).parameters
            )
            inputs = step(inputs, training=training) if takes_mode else step(inputs)
        return inputs
