"""LSTMs that, within each time step, also recur over windows of a spectrum (Sainath and Li, 2016)."""

import collections
import functools
from typing import Any, Dict, List, Optional, Sequence, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.cells import RNNCell, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.subclassing import formerly, never_calls


class _FrequencyCell(RNNCell):
    """The settings that these cells share."""

    _state_size: Any
    _output_size: int

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: Optional[float] = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: Any = None,
        frequency_skip: Any = 1,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        parts.note_unused(self, "initializer", initializer)
        self._initializer = initializer
        self._num_units, self._num_unit_shards, self._use_peepholes = num_units, num_unit_shards, use_peepholes
        self._cell_clip, self._forget_bias = cell_clip, forget_bias
        self._feature_size, self._frequency_skip = feature_size, frequency_skip
        self._state_size, self._output_size = 2 * num_units, num_units

    @property
    def state_size(self) -> Any:
        return self._state_size

    @property
    def output_size(self) -> int:
        return self._output_size

    def _windows(self, inputs: Any, start: int, end: int) -> List[Any]:
        size = self._feature_size
        return [inputs[:, left : left + size] for left in range(start, end - size + 1, self._frequency_skip)]

    def _affine(self, suffix: str, gates: int, dtype: Any) -> parts.Activation:
        """Maps a window, the output one step ago and the output one window ago to `gates` gates."""
        shape = [self._feature_size + 2 * self._num_units, gates * self._num_units]
        kernel = parts.sharded_matrix(f"W{suffix}", shape, dtype, self._num_unit_shards)
        bias = tf.get_variable(f"B{suffix}", shape[1:], dtype, tf.zeros_initializer())
        return lambda operands: tf.nn.xw_plus_b(tf.concat(operands, 1), kernel, bias)

    def _zeros(self, inputs: Any) -> Any:
        return tf.zeros([parts.size_of(inputs, 0), self._num_units], inputs.dtype)

    def _pairs(self, joined: Any, count: int) -> List[Any]:
        """The first `count` pairs of memory and output in a joined state, as a flat list."""
        return tf.split(joined[:, : 2 * count * self._num_units], 2 * count, 1)


class TimeFreqLSTMCell(_FrequencyCell):
    """As in 1.15, `state_size` and `output_size` count one window; the real ones have that much for each."""

    def _make_tf_features(self, input_feat: Any) -> List[Any]:
        return self._windows(input_feat, 0, parts.known_width(input_feat.shape))

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        windows = self._make_tf_features(inputs)
        affine, output = self._affine("", 4, inputs.dtype), self._zeros(inputs)
        peepholes = parts.Peepholes.create("W_F_diag W_I_diag W_O_diag", output) if self._use_peepholes else None
        clip = functools.partial(parts.clip, limit=self._cell_clip)
        before, after = self._pairs(state, len(windows)), []
        for window, memory, earlier_output in zip(windows, before[::2], before[1::2]):
            gates = parts.Gates.split(affine([window, earlier_output, output]))
            memory, output = parts.lstm_step(gates, memory, self._forget_bias, peepholes=peepholes, on_memory=clip)
            after += [memory, output]
        return tf.concat(after[1::2], 1), tf.concat(after, 1)


#: The two LSTMs of a grid, by the names that their variables bear.
_AXES = ("freq", "time")
_ByAxis = Dict[str, Any]


@never_calls("_compute")
@formerly(_num_frequency_blocks="_window_counts")
class GridLSTMCell(_FrequencyCell):
    """One LSTM along frequency and one along time, each seeing both (Kalchbrenner et al., 2016).

    The spectrum may be cut into blocks, each with its own weights and `num_frequency_blocks[i]` windows.
    """

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: Optional[float] = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: Any = None,
        frequency_skip: Any = None,
        num_frequency_blocks: Any = None,
        start_freqindex_list: Any = None,
        end_freqindex_list: Any = None,
        couple_input_forget_gates: bool = False,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        common = (cell_clip, initializer, num_unit_shards, forget_bias, feature_size, frequency_skip, reuse)
        super().__init__(num_units, use_peepholes, *common)
        if num_frequency_blocks is None:
            raise errors.InvalidValueError("num_frequency_blocks is missing.\nList each block's number of windows.")
        self._num_frequency_blocks = [int(count) for count in num_frequency_blocks]
        self._starts, self._ends = start_freqindex_list, end_freqindex_list
        self._shared, self._coupled = share_time_frequency_weights, couple_input_forget_gates
        self._state_tuple_type: Any = None
        self._state_size = self._output_size = 2 * num_units * sum(self._num_frequency_blocks)
        if state_is_tuple:
            self._name_state("GridLSTMStateTuple", ["state"])

    @property
    def state_tuple_type(self) -> Any:
        return self._state_tuple_type

    def _name_state(self, type_name: str, prefixes: Sequence[str]) -> None:
        fields = [
            f"{prefix}_f{window:02d}_b{block:02d}_{part}"
            for prefix in prefixes
            for block, count in enumerate(self._num_frequency_blocks)
            for window in range(count)
            for part in "cm"
        ]
        self._state_tuple_type = collections.namedtuple(type_name, fields)  # type: ignore[misc]
        self._state_size = self._state_tuple_type(*[self._num_units] * len(fields))
        self._output_size = self._num_units * len(fields)

    def _make_tf_features(self, input_feat: Any, slice_offset: int = 0) -> List[List[Any]]:
        """Each block's windows, over a spectrum moved by `slice_offset` and filled up with zeros."""
        width, ahead = parts.known_width(input_feat.shape), max(slice_offset, 0)
        inputs = tf.pad(input_feat, [[0, 0], [max(-slice_offset, 0), ahead]])[:, ahead:] if slice_offset else input_feat
        starts, ends = (self._starts, self._ends) if self._starts else ([0], [width])
        blocks = [self._windows(inputs, start, end) for start, end in zip(starts, ends)]
        counts = [len(windows) for windows in blocks]
        if counts != self._num_frequency_blocks or len(starts) != len(ends):
            raise errors.InvalidValueError(
                f"num_frequency_blocks is {self._num_frequency_blocks}, but the blocks from {starts} to {ends} hold "
                f"{counts} windows.\nCheck it against feature_size, frequency_skip and the input's size."
            )
        return blocks

    def _peepholes(self, axis: str, block: int, dtype: Any) -> Dict[str, _ByAxis]:
        """By gate, the weights through which the LSTM along `axis` sees each of the memories."""
        gates = ("IO" if self._coupled else "FIO") if self._use_peepholes else ""
        return {
            gate: {
                seen: tf.get_variable(f"W_{gate}_diag_{axis}{seen[0]}_{block}", [self._num_units], dtype)
                for seen in _AXES
            }
            for gate in gates
        }

    def _per_axis(self, make: Any) -> _ByAxis:
        first = make("freq")
        return {"freq": first, "time": first if self._shared else make("time")}

    def _update(self, joined: _ByAxis, peepholes: _ByAxis, memories: _ByAxis) -> Tuple[_ByAxis, _ByAxis]:
        """Both LSTMs' new memories and outputs at one window."""
        names = "IJO" if self._coupled else "IJFO"
        gates = {axis: dict(zip(names, tf.split(joined[axis], len(names), 1))) for axis in _AXES}

        def opened(axis: str, gate: str, seen: _ByAxis, bias: float = 0.0) -> Any:
            peeks = (weights * seen[other] for other, weights in peepholes[axis].get(gate, {}).items())
            return tf.sigmoid(sum(peeks, gates[axis][gate] + bias))

        updated = {}
        for axis in _AXES:
            admit = opened(axis, "I", memories)
            keep = 1.0 - admit if self._coupled else opened(axis, "F", memories, self._forget_bias)
            updated[axis] = parts.clip(keep * memories[axis] + admit * tf.tanh(gates[axis]["J"]), self._cell_clip)
        return updated, {axis: opened(axis, "O", updated) * tf.tanh(updated[axis]) for axis in _AXES}

    def _sweep(self, block: int, windows: List[Any], before: Sequence[Any]) -> Tuple[List[Any], List[Any]]:
        """One block's outputs and new states, two of each for a window."""
        dtype, gates = windows[0].dtype, 3 if self._coupled else 4
        affine = self._per_axis(lambda axis: self._affine(f"_{axis[0]}_{block}", gates, dtype))
        peepholes = self._per_axis(lambda axis: self._peepholes(axis, block, dtype))
        memories = hidden = {"freq": self._zeros(windows[0])}
        outputs, after = [], []
        for window, earlier_memory, earlier_output in zip(windows, before[::2], before[1::2]):
            joined = {axis: affine[axis]([window, earlier_output, hidden["freq"]]) for axis in _AXES}
            memories, hidden = self._update(joined, peepholes, {"freq": memories["freq"], "time": earlier_memory})
            outputs += [hidden["time"], hidden["freq"]]
            after += [memories["time"], hidden["time"]]
        return outputs, after

    def _sweep_blocks(self, blocks: List[List[Any]], state: Any) -> Tuple[List[Any], List[Any]]:
        outputs: List[Any] = []
        after: List[Any] = []
        for block, windows in enumerate(blocks):
            # From a joined state, 1.15 reads the first block's part for every block.
            before = state[len(after) :] if self._state_tuple_type else self._pairs(state, len(windows))
            block_outputs, block_after = self._sweep(block, windows, before)
            outputs += block_outputs
            after += block_after
        return outputs, after

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        outputs, after = self._sweep_blocks(self._make_tf_features(inputs), state)
        return tf.concat(outputs, 1), self._state_tuple_type(*after) if self._state_tuple_type else tf.concat(after, 1)


class BidirectionalGridLSTMCell(GridLSTMCell):
    """A grid that runs up the spectrum and another that runs down it. Time runs forward in both."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: Optional[float] = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: Any = None,
        frequency_skip: Any = None,
        num_frequency_blocks: Any = None,
        start_freqindex_list: Any = None,
        end_freqindex_list: Any = None,
        couple_input_forget_gates: bool = False,
        backward_slice_offset: int = 0,
        reuse: Any = None,
    ) -> None:
        weights = (use_peepholes, share_time_frequency_weights, cell_clip, initializer, num_unit_shards, forget_bias)
        windows = (feature_size, frequency_skip, num_frequency_blocks, start_freqindex_list, end_freqindex_list)
        super().__init__(num_units, *weights, *windows, couple_input_forget_gates, reuse=reuse)
        self._backward_slice_offset = int(backward_slice_offset)
        self._name_state("BidirectionalGridLSTMStateTuple", ["fwd_state", "bwd_state"])

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        with tf.variable_scope("fwd"):
            upward, after_upward = self._sweep_blocks(self._make_tf_features(inputs), state)
        with tf.variable_scope("bwd"):
            blocks = [windows[::-1] for windows in self._make_tf_features(inputs, self._backward_slice_offset)]
            downward, after_downward = self._sweep_blocks(blocks, state[len(after_upward) :])
        return tf.concat(upward + downward, 1), self._state_tuple_type(*after_upward, *after_downward)
