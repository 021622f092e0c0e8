"""Fused cells take a whole time-major sequence at once, as a tensor or as a list of steps."""

import abc
from typing import Any, Tuple

from tf1compat._backend import tf


class FusedRNNCell(abc.ABC):
    @abc.abstractmethod
    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> Tuple[Any, Any]:
        """The outputs, in the form that the inputs have, and the final state."""


def _in_form(sequence: Any, as_list: bool) -> Any:
    if isinstance(sequence, list) == as_list:
        return sequence
    return tf.unstack(sequence) if as_list else tf.stack(sequence)


class FusedRNNCellAdaptor(FusedRNNCell):
    """Runs an ordinary cell over the sequence."""

    def __init__(self, cell: Any, use_dynamic_rnn: bool = False) -> None:
        self._cell, self._use_dynamic_rnn = cell, use_dynamic_rnn

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> Tuple[Any, Any]:
        options = dict(initial_state=initial_state, dtype=dtype, sequence_length=sequence_length, scope=scope)
        if self._use_dynamic_rnn:
            outputs, state = tf.nn.dynamic_rnn(self._cell, _in_form(inputs, False), time_major=True, **options)
        else:
            outputs, state = tf.nn.static_rnn(self._cell, _in_form(inputs, True), **options)
        return _in_form(outputs, isinstance(inputs, list)), state


def reverse_time(sequence: Any, lengths: Any) -> Any:
    """Reverses a time-major sequence and leaves its padding in place. As in 1.15, a list is reversed whole."""
    if isinstance(sequence, list):
        return sequence[::-1]
    if lengths is None:
        return tf.reverse(sequence, [0])
    return tf.reverse_sequence(sequence, lengths, seq_axis=0, batch_axis=1)


class TimeReversedFusedRNN(FusedRNNCell):
    """Runs a fused cell from the last step to the first."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    def _reverse(self, t: Any, lengths: Any) -> Any:
        return reverse_time(t, lengths)

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> Tuple[Any, Any]:
        backwards = self._reverse(inputs, sequence_length)
        outputs, state = self._cell(
            backwards, initial_state=initial_state, dtype=dtype, sequence_length=sequence_length, scope=scope
        )
        return self._reverse(outputs, sequence_length), state
