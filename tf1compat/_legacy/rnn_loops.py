"""The loops of `tf.nn` over a cell. They no longer give a Keras cell its single state in a list, as it expects."""

import functools
from typing import Callable, Tuple

from tf1compat._backend import tf
from tf1compat._types import Fetches, Layer, Tensor


class _StateInList:
    def __init__(self, cell: Layer) -> None:
        self._cell = cell

    def __getattr__(self, name: str) -> object:
        return getattr(self._cell, name)

    def __call__(self, inputs: Fetches, state: Fetches) -> Tuple[Fetches, Tensor]:
        output, new_state = self._cell(inputs, tf.nest.flatten(state))
        return output, tf.nest.flatten(new_state)[0]


def _as_expected(value: Fetches) -> object:
    is_keras_cell = hasattr(value, "state_size") and hasattr(value, "input_spec") and not hasattr(value, "zero_state")
    return _StateInList(value) if is_keras_cell and not tf.nest.is_nested(value.state_size) else value


def _over_keras_cells(loop: Callable[..., Fetches]) -> Callable[..., Fetches]:
    @functools.wraps(loop)
    def run(*args: object, **kwargs: object) -> Fetches:
        return loop(*map(_as_expected, args), **{name: _as_expected(value) for name, value in kwargs.items()})

    return run


bidirectional_dynamic_rnn = _over_keras_cells(tf.nn.bidirectional_dynamic_rnn)
dynamic_rnn = _over_keras_cells(tf.nn.dynamic_rnn)
static_bidirectional_rnn = _over_keras_cells(tf.nn.static_bidirectional_rnn)
static_rnn = _over_keras_cells(tf.nn.static_rnn)
static_state_saving_rnn = _over_keras_cells(tf.nn.static_state_saving_rnn)
