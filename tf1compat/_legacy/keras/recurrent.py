"""Keras's recurrent layers: 1.15's weight names and dropout masks, and the cells of `tf.nn.rnn_cell` inside them."""

import contextlib
import functools
from typing import Any, Dict, Iterable, Iterator

from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.keras_hooks import draw_with
from tf1compat._backend.keras.one_family import HoldsTfLayers
from tf1compat._legacy import cells
from tf1compat._legacy.keras.stand_ins import Mixin, stand_in
from tf1compat._types import Layer


class _SessionCell(HoldsTfLayers):
    """Presents a cell of `tf.nn.rnn_cell`, which is no longer a Keras layer, as one."""

    def __init__(self, cell: Any) -> None:
        super().__init__(name=cell.name)
        self.wrapped = cell
        self.__dict__.update(state_size=cell.state_size, output_size=cell.output_size)

    def get_config(self) -> Dict[str, Any]:
        return self.wrapped.get_config()

    @classmethod
    def from_config(cls, config: Dict[str, object]) -> "_SessionCell":
        return cls(cls._wraps.from_config(config))

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        return self.wrapped.get_initial_state(inputs, batch_size, dtype)

    def build(self, input_shape: Any) -> None:
        if not self.wrapped.built:
            self.wrapped.build(tf.TensorShape(input_shape))
        self.built = True

    @cells.without_autograph
    def call(self, inputs: Any, states: Any) -> Any:
        state = tf.nest.pack_sequence_as(self.state_size, tf.nest.flatten(states))
        output, state = self.wrapped.call(inputs, state)
        return output, tf.nest.pack_sequence_as(states, tf.nest.flatten(state))


@functools.lru_cache(maxsize=None)
def _presenting(kind: type) -> type:
    """One class for each class of cell, since `Bidirectional` copies a cell from its class and its config."""
    return stand_in(keras2.public("layers.Layer"), type("Wraps", (_SessionCell,), {"_wraps": kind}), name=kind.__name__)


def _as_keras_cell(cell: Any) -> Any:
    if isinstance(cell, (list, tuple)):
        return [_as_keras_cell(each) for each in cell]
    if not isinstance(cell, cells.RNNCell) or isinstance(cell, keras2.public("layers.Layer")):
        return cell
    kind: type = type(cell)
    return _presenting(kind)(cell)


@contextlib.contextmanager
def _built_in(scope: str, cell: Any) -> Iterator[None]:
    """Has `cell`, and any cells in it, make their weights in the name scope `scope`, whichever Keras opens."""
    own_build, build = vars(cell).get("build"), cell.build

    def build_in_scope(input_shape: Any) -> None:
        with tf.name_scope(f"{scope}/" if scope else ""):
            build(input_shape)

    vars(cell)["build"] = build_in_scope
    try:
        with _all_built_in(scope, getattr(cell, "cells", ())):
            yield
    finally:
        del vars(cell)["build"]
        if own_build:
            vars(cell)["build"] = own_build


@contextlib.contextmanager
def _all_built_in(scope: str, stacked: Iterable[Layer]) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for cell in {id(each): each for each in stacked if hasattr(each, "build")}.values():
            stack.enter_context(_built_in(scope, cell))
        yield


class Cell(Mixin):
    """Seeds its dropout masks from NumPy."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        draw_with(self, dropout=keras2.public("backend.dropout"))


class Recurrent(Mixin):
    """Names its weights `lstm/kernel`, where Keras 2 has `lstm/lstm_cell/kernel`."""

    def build(self, input_shape: Any) -> None:
        with contextlib.ExitStack() as stack:
            if hasattr(self.cell, "build") and not tf.executing_eagerly():
                draw_with(self.cell, dropout=keras2.public("backend.dropout"))
                stack.enter_context(_built_in(tf.get_default_graph().get_name_scope(), self.cell))
            super().build(input_shape)


class TakesCell(Mixin):
    def __init__(self, cell: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(_as_keras_cell(cell), *args, **kwargs)


class TakesCells(Mixin):
    def __init__(self, cells: Any, **kwargs: Any) -> None:
        super().__init__(_as_keras_cell(cells), **kwargs)

    def build(self, input_shape: tf.TensorShape) -> None:
        """Keras 2 would open a name scope for each cell."""
        with _all_built_in(tf.get_default_graph().get_name_scope(), () if tf.executing_eagerly() else self.cells):
            super().build(input_shape)
