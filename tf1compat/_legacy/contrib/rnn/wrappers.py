"""Cells that add something around another cell."""

import math
from typing import Any, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import graphs, tf
from tf1compat._legacy.cells import RNNCell, assert_like_rnncell, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.rnn.sizes import WrappedSizes
from tf1compat._legacy.contrib.subclassing import formerly


def _positive(name: str, size: Any) -> Any:
    if size <= 0:
        raise errors.InvalidValueError(f"{name} is {size}, but it must be > 0.")
    return size


def _project(inputs: Any, size: int, activation: Optional[parts.Activation]) -> Any:
    projected = parts.linear(inputs, size, True)
    return activation(projected) if activation else projected


class EmbeddingWrapper(WrappedSizes, RNNCell):
    """Takes ids, and feeds their embeddings to the cell."""

    def __init__(
        self, cell: Any, embedding_classes: int, embedding_size: int, initializer: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(_reuse=reuse)
        assert_like_rnncell("cell", cell)
        self._cell, self._initializer = cell, initializer
        self._embedding_classes = _positive("embedding_classes", embedding_classes)
        self._embedding_size = _positive("embedding_size", embedding_size)

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Any:
        unit_variance = tf.random_uniform_initializer(-math.sqrt(3), math.sqrt(3))
        initializer = self._initializer or tf.get_variable_scope().initializer or unit_variance
        shape = [self._embedding_classes, self._embedding_size]
        with tf.device("/cpu:0"):
            table = tf.get_variable("embedding", shape, tf.nest.flatten(state)[0].dtype, initializer)
            embedded = tf.nn.embedding_lookup(table, tf.reshape(inputs, [-1]))
        return self._cell(embedded, state)


class InputProjectionWrapper(WrappedSizes, RNNCell):
    """Puts a dense layer before the cell."""

    def __init__(
        self, cell: Any, num_proj: int, activation: Any = None, input_size: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(_reuse=reuse)
        assert_like_rnncell("cell", cell)
        parts.note_unused(self, "input_size", input_size)
        self._cell, self._num_proj, self._activation = cell, num_proj, activation

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Any:
        return self._cell(_project(inputs, self._num_proj, self._activation), state)


class OutputProjectionWrapper(WrappedSizes, RNNCell):
    """Puts a dense layer after the cell."""

    def __init__(self, cell: Any, output_size: int, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(_reuse=reuse)
        assert_like_rnncell("cell", cell)
        self._cell, self._output_size, self._activation = cell, _positive("output_size", output_size), activation

    @property
    def output_size(self) -> int:
        return self._output_size

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        output, state = self._cell(inputs, state)
        return _project(output, self._output_size, self._activation), state


def _highway_gate(name: str, inputs: Any, initial_bias: float) -> Any:
    width = parts.known_width(inputs.shape)
    kernel = tf.get_variable(f"{name}_w", [width, width])
    bias = tf.get_variable(f"{name}_b", [width], initializer=tf.constant_initializer(initial_bias))
    return tf.sigmoid(tf.nn.xw_plus_b(inputs, kernel, bias))


@formerly(_couple_carry_transform_gates="_coupled")
class HighwayWrapper(WrappedSizes, RNNCell):
    """Mixes the cell's input into its output through learned gates (Srivastava et al., 2015)."""

    def __init__(self, cell: Any, couple_carry_transform_gates: bool = True, carry_bias_init: float = 1.0) -> None:
        super().__init__()
        self._cell, self._carry_bias_init = cell, carry_bias_init
        self._couple_carry_transform_gates = couple_carry_transform_gates

    def _highway(self, before: Any, after: Any) -> Any:
        before.shape.assert_is_compatible_with(after.shape)
        carry = _highway_gate("carry", before, self._carry_bias_init)
        if self._couple_carry_transform_gates:
            return parts.blend(carry, before, after)
        return carry * before + _highway_gate("transform", before, -self._carry_bias_init) * after

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Tuple[Any, Any]:
        output, state = self._cell(inputs, state, scope=scope)
        return tf.nest.map_structure(self._highway, inputs, output), state


class CompiledWrapper(WrappedSizes, RNNCell):
    """Marks the cell's ops for XLA. Stateful ones, such as random initializers, only on request."""

    def __init__(self, cell: Any, compile_stateful: bool = False) -> None:
        super().__init__()
        self._cell, self._compile_stateful = cell, compile_stateful

    def _compiles(self, node: Any) -> bool:
        return bool(self._compile_stateful) or not graphs.is_stateful(tf.get_default_graph(), node.op)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        with tf.xla.experimental.jit_scope(compile_ops=self._compiles):
            return self._cell(inputs, state, scope=scope)


class AttentionCellWrapper(RNNCell):
    """Lets a cell attend to its own last `attn_length` outputs.

    The state holds the cell's state, the last context, and that window of outputs, flattened.
    """

    def __init__(
        self,
        cell: Any,
        attn_length: int,
        attn_size: Optional[int] = None,
        attn_vec_size: Optional[int] = None,
        input_size: Optional[int] = None,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        assert_like_rnncell("cell", cell)
        if not state_is_tuple and tf.nest.is_nested(cell.state_size):
            raise errors.InvalidValueError(
                f"The cell's state is the tuple {cell.state_size}, which cannot be joined.\nPass state_is_tuple=True."
            )
        self._cell, self._input_size, self._state_is_tuple = cell, input_size, state_is_tuple
        self._attn_length = _positive("attn_length", attn_length)
        self._attn_size = attn_size or cell.output_size
        self._attn_vec_size = attn_vec_size or self._attn_size
        self._linear1 = self._linear2 = self._linear3 = None  # where subclasses keep their maps

    def _state_parts(self) -> Tuple[Any, int, int]:
        return self._cell.state_size, self._attn_size, self._attn_length * self._attn_size

    @property
    def state_size(self) -> Any:
        return self._state_parts() if self._state_is_tuple else sum(self._state_parts())

    @property
    def output_size(self) -> int:
        return self._attn_size

    def _attention(self, query: Any, attn_states: Any) -> Tuple[Any, Any]:
        """The context, and the window [batch, time, size] without its oldest output."""
        with tf.variable_scope("attention"):
            kernel = tf.get_variable("attn_w", [1, 1, self._attn_size, self._attn_vec_size])
            vector = tf.get_variable("attn_v", [self._attn_vec_size])
            return parts.attend(attn_states, parts.attention_keys(attn_states, kernel), vector, query), attn_states[
                :, 1:
            ]

    @without_autograph
    def call(self, inputs: Any, state: Any) -> Tuple[Any, Any]:
        inner, context, window = state if self._state_is_tuple else tf.split(state, list(self._state_parts()), 1)
        width = self._input_size or parts.known_width(inputs.shape)
        output, inner = self._cell(parts.linear([inputs, context], width, True), inner)
        query = tf.concat(tf.nest.flatten(inner), 1)
        context, window = self._attention(query, tf.reshape(window, [-1, self._attn_length, self._attn_size]))
        with tf.variable_scope("attn_output_projection"):
            output = parts.linear([output, context], self._attn_size, True)
        window = tf.concat([window, output[:, None]], 1)
        state = (inner, context, tf.reshape(window, [-1, self._attn_length * self._attn_size]))
        return output, state if self._state_is_tuple else tf.concat(state, 1)
