"""The three ways in which a cell reports its sizes. Each class goes before RNNCell among a cell's bases."""

from typing import Any, Callable, Optional

from tf1compat._backend import tf
from tf1compat._legacy.cells import LSTMStateTuple


class _Default:
    """An attribute that is computed unless the instance has been given one."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self.compute = compute

    def __get__(self, cell: object, owner: Optional[type] = None) -> Any:
        return self if cell is None else self.compute(cell)


class PlainSizes:
    """State and output are one vector of `_num_units`."""

    _num_units: Any

    @property
    def state_size(self) -> Any:
        return self._num_units

    @property
    def output_size(self) -> Any:
        return self._num_units


class LSTMSizes:
    """The state is a memory of `_num_units` and the last output, which may be projected to `_num_proj`."""

    _num_units: Any
    _num_proj: Any = None

    # Subclasses assign these two, as 1.15's constructors did.
    _state_size: Any = _Default(lambda cell: LSTMStateTuple(cell._num_units, cell._num_proj or cell._num_units))
    _output_size: Any = _Default(lambda cell: cell._num_proj or cell._num_units)

    @property
    def state_size(self) -> Any:
        return self._state_size

    @property
    def output_size(self) -> Any:
        return self._output_size


class WrappedSizes:
    """State and output are those of `_cell`."""

    _cell: Any

    @property
    def state_size(self) -> Any:
        return self._cell.state_size

    @property
    def output_size(self) -> Any:
        return self._cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with tf.name_scope(f"{type(self).__name__}ZeroState"):
            return self._cell.zero_state(batch_size, dtype)
