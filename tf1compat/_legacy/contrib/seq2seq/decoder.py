"""The decoding loop, the interface that it drives, and the decoder that joins a cell to a helper."""

import abc
from typing import Any, NamedTuple, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib import recurrent
from tf1compat._legacy.cells import assert_like_rnncell, zero_state_tensors
from tf1compat._legacy.contrib.rnn.parts import swap_batch_and_time
from tf1compat._legacy.contrib.seq2seq import arguments
from tf1compat._legacy.contrib.seq2seq.helpers import Helper


class Decoder(metaclass=abc.ABCMeta):
    """What `dynamic_decode` runs. `output_size` and `output_dtype` are nests shaped like a step's outputs."""

    @property
    def batch_size(self) -> Any:
        raise NotImplementedError

    @property
    def output_size(self) -> Any:
        raise NotImplementedError

    @property
    def output_dtype(self) -> Any:
        raise NotImplementedError

    @property
    def tracks_own_finished(self) -> bool:
        """Whether to take `step`'s word for what has finished. Otherwise a finished example stays finished."""
        return False

    @abc.abstractmethod
    def initialize(self, name: Optional[str] = None) -> Any:
        """Returns (finished, first inputs, first state)."""

    @abc.abstractmethod
    def step(self, time: Any, inputs: Any, state: Any, name: Optional[str] = None) -> Any:
        """Returns (outputs, next state, next inputs, finished)."""

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> Any:
        """May return other (outputs, final state), given the time-major ones."""
        raise NotImplementedError


class _Progress(NamedTuple):
    time: Any
    arrays: Any
    state: Any
    inputs: Any
    finished: Any
    lengths: Any


def create_zero_outputs(size: Any, dtype: Any, batch_size: Any) -> Any:
    return tf.nest.map_structure(lambda shape, kind: zero_state_tensors(shape, batch_size, kind), size, dtype)


def _output_arrays(decoder: Decoder, fixed_length: Any) -> Any:
    batch_size = tf.get_static_value(tf.convert_to_tensor(decoder.batch_size))

    def array(size: Any, dtype: Any) -> Any:
        is_shaped = isinstance(size, tf.TensorShape) and size.ndims != 0
        shape = tf.TensorShape([batch_size]).concatenate(size) if is_shaped else None
        grows = fixed_length is None
        return tf.TensorArray(dtype, size=0 if grows else fixed_length, dynamic_size=grows, element_shape=shape)

    return tf.nest.map_structure(array, decoder.output_size, decoder.output_dtype)


def _hold(finished: Any, before: Any, after: Any) -> Any:
    """Keeps a finished example's part of the state. Arrays and scalars have no such part."""
    if isinstance(before, tf.TensorArray):
        return after
    after.set_shape(before.shape)
    return after if after.shape.ndims == 0 else tf.where(finished, before, after)


def _advance(decoder: Decoder, blanks: Any, now: _Progress) -> _Progress:
    """One step. `blanks` are the outputs of finished examples, or None to let those run on."""
    outputs, state, inputs, finished = decoder.step(now.time, now.inputs, now.state)
    for before, after in ((now.state, state), (now.inputs, inputs)):
        tf.nest.assert_same_structure(before, after)
    if blanks is not None:
        outputs = tf.nest.map_structure(lambda *pair: tf.where(now.finished, *pair), blanks, outputs)
        state = tf.nest.map_structure(lambda *pair: _hold(now.finished, *pair), now.state, state)
    return _Progress(
        time=now.time + 1,
        arrays=tf.nest.map_structure(lambda array, output: array.write(now.time, output), now.arrays, outputs),
        state=state,
        inputs=inputs,
        finished=finished if decoder.tracks_own_finished else tf.logical_or(finished, now.finished),
        lengths=tf.where(now.finished, now.lengths, tf.zeros_like(now.lengths) + (now.time + 1)),
    )


def _start(decoder: Decoder, limit: Any) -> _Progress:
    is_compiled = recurrent.in_xla_computation()
    if is_compiled and limit is None:
        raise errors.InvalidValueError("XLA cannot compile a decoder of unbounded length.\nPass maximum_iterations.")
    finished, inputs, state = decoder.initialize()
    if limit is not None:
        finished = tf.logical_or(finished, limit <= 0)
    arrays = _output_arrays(decoder, limit if is_compiled else None)
    return _Progress(tf.constant(0), arrays, state, inputs, finished, tf.zeros_like(finished, tf.int32))


def dynamic_decode(
    decoder: Decoder,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: Any = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    scope: Any = None,
    **kwargs: Any,
) -> Tuple[Any, Any, Any]:
    """Steps `decoder` until every example has finished. Returns (outputs, final state, lengths).

    With `impute_finished`, a finished example emits zeros and keeps its state.
    """
    arguments.check_type("decoder", decoder, Decoder)
    if kwargs:
        tf.logging.warning("dynamic_decode: %s has no effect, as in TensorFlow 1.15.", ", ".join(kwargs))
    with tf.variable_scope(scope, "decoder") as variables:
        if variables.caching_device is None and not (tf.executing_eagerly() or recurrent.in_while_loop()):
            # Variables are then read once, not at every step.
            variables.set_caching_device(lambda op: op.device)
        limit = maximum_iterations
        if limit is not None:
            limit = arguments.tensor("maximum_iterations", limit, ranks=[0], dtype=tf.int32)
        start = _start(decoder, limit)
        blanks = None
        if impute_finished:
            blanks = create_zero_outputs(decoder.output_size, decoder.output_dtype, decoder.batch_size)
        end = _Progress(
            *tf.while_loop(
                lambda *now: tf.logical_not(tf.reduce_all(_Progress(*now).finished)),
                lambda *now: tuple(_advance(decoder, blanks, _Progress(*now))),
                tuple(start),
                parallel_iterations=parallel_iterations,
                swap_memory=swap_memory,
                maximum_iterations=limit,
            )
        )
        outputs, state = tf.nest.map_structure(lambda array: array.stack(), end.arrays), end.state
        try:
            outputs, state = decoder.finalize(outputs, state, end.lengths)
        except NotImplementedError:
            pass
        if not output_time_major:
            outputs = tf.nest.map_structure(swap_batch_and_time, outputs)
    return outputs, state, end.lengths


class CellDecoder(Decoder):
    """A decoder that runs `_cell` and then, if there is one, `_output_layer`."""

    def _take(self, cell: Any, output_layer: Any) -> None:
        assert_like_rnncell("cell", cell)
        self._cell, self._output_layer = cell, arguments.optional_layer("output_layer", output_layer)

    def _rnn_output_size(self) -> Any:
        if self._output_layer is None:
            return self._cell.output_size
        batched = tf.nest.map_structure(tf.TensorShape([None]).concatenate, self._cell.output_size)
        return tf.nest.map_structure(lambda shape: shape[1:], self._output_layer.compute_output_shape(batched))

    def _rnn_output_dtype(self, state: Any) -> Any:
        return tf.nest.map_structure(lambda _: tf.nest.flatten(state)[0].dtype, self._rnn_output_size())

    def _through_output_layer(self, outputs: Any) -> Any:
        return outputs if self._output_layer is None else self._output_layer(outputs)


class BasicDecoderOutput(NamedTuple):
    rnn_output: Any
    sample_id: Any


class BasicDecoder(CellDecoder):
    """Runs a cell, and leaves it to a helper to choose a sample and the next input from each output."""

    def __init__(self, cell: Any, helper: Helper, initial_state: Any, output_layer: Any = None) -> None:
        self._take(cell, output_layer)
        arguments.check_type("helper", helper, Helper)
        self._helper, self._initial_state = helper, initial_state

    @property
    def batch_size(self) -> Any:
        return self._helper.batch_size

    @property
    def output_size(self) -> BasicDecoderOutput:
        return BasicDecoderOutput(self._rnn_output_size(), self._helper.sample_ids_shape)

    @property
    def output_dtype(self) -> BasicDecoderOutput:
        return BasicDecoderOutput(self._rnn_output_dtype(self._initial_state), self._helper.sample_ids_dtype)

    def initialize(self, name: Optional[str] = None) -> Any:
        return (*self._helper.initialize(), self._initial_state)

    def step(self, time: Any, inputs: Any, state: Any, name: Optional[str] = None) -> Any:
        with tf.name_scope(name, "BasicDecoderStep"):
            outputs, state = self._cell(inputs, state)
            seen = dict(time=time, outputs=self._through_output_layer(outputs), state=state)
            sample_ids = self._helper.sample(**seen)
            finished, inputs, state = self._helper.next_inputs(sample_ids=sample_ids, **seen)
        return BasicDecoderOutput(seen["outputs"], sample_ids), state, inputs, finished
