"""The neural Turing machine (Graves et al., 2014), started as Collier and Beel (2018) advise."""

from typing import Any, List, NamedTuple, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.cells import LayerRNNCell, assert_like_rnncell, without_autograph
from tf1compat._legacy.contrib.rnn import parts
from tf1compat._legacy.contrib.subclassing import never_calls


class NTMControllerState(NamedTuple):
    controller_state: Any
    read_vector_list: Any
    w_list: Any
    M: Any
    time: Any


def _address(instruction: Any, memory: Any, previous: Any, reach: int) -> Any:
    """Where one head looks: by content, mixed with where it looked before, then shifted and sharpened."""
    offsets = [*range(reach + 1), *range(-reach, 0)]
    key, strength, gate, shifts, sharpness = tf.split(instruction, [-1, 1, 1, len(offsets), 1], 1)
    key = tf.tanh(key)[:, None]
    cosine = tf.reduce_sum(memory * key, 2) / (tf.norm(memory, axis=2) * tf.norm(key, axis=2) + 1e-8)
    focus = parts.blend(tf.sigmoid(gate), tf.nn.softmax(tf.nn.softplus(strength) * cosine), previous)
    moved = tf.stack([tf.roll(focus, offset, 1) for offset in offsets], 2)
    sharpened = tf.reduce_sum(moved * tf.nn.softmax(shifts)[:, None], 2) ** (tf.nn.softplus(sharpness) + 1)
    return sharpened / tf.reduce_sum(sharpened, 1, keepdims=True)


@never_calls("_addressing _expand")
class NTMCell(LayerRNNCell):
    """A controller cell with heads that read and write a matrix of memory."""

    def __init__(
        self,
        controller: Any,
        memory_size: int,
        memory_vector_dim: int,
        read_head_num: int,
        write_head_num: int,
        shift_range: int = 1,
        output_dim: Optional[int] = None,
        clip_value: float = 20,
        dtype: Any = tf.float32,
        name: Optional[str] = None,
    ) -> None:
        super().__init__(name=name, dtype=dtype)
        assert_like_rnncell("controller", controller)
        self.controller, self.output_dim, self.clip_value = controller, output_dim, clip_value
        self.memory_size, self.memory_vector_dim, self.shift_range = memory_size, memory_vector_dim, shift_range
        self.read_head_num, self.write_head_num = read_head_num, write_head_num
        self.num_heads = read_head_num + write_head_num
        self.num_parameters_per_head = memory_vector_dim + 2 * shift_range + 4
        self.total_parameter_num = sum(self._instruction_widths())

    def _instruction_widths(self) -> List[int]:
        """An address for each head, then what to erase and what to add for each writing head."""
        return [self.num_parameters_per_head] * self.num_heads + [self.memory_vector_dim] * (2 * self.write_head_num)

    @property
    def state_size(self) -> NTMControllerState:
        reads, addresses = [self.memory_vector_dim] * self.read_head_num, [self.memory_size] * self.num_heads
        memory = tf.TensorShape([self.memory_size * self.memory_vector_dim])
        return NTMControllerState(self.controller.state_size, reads, addresses, memory, tf.TensorShape([]))

    @property
    def output_size(self) -> Optional[int]:
        return self.output_dim

    def zero_state(self, batch_size: Any, dtype: Any) -> NTMControllerState:
        sizes = self.state_size
        return NTMControllerState(
            self.controller.zero_state(batch_size, dtype),
            [tf.zeros([batch_size, size], dtype) for size in sizes.read_vector_list],
            [tf.zeros([batch_size, size], dtype) for size in sizes.w_list],
            tf.zeros([batch_size, self.memory_size, self.memory_vector_dim], dtype),
            time=0,
        )

    def _add_affine(self, name: str, rows: int, columns: Any) -> Tuple[Any, Any]:
        initializer = tf.truncated_normal_initializer(stddev=rows**-0.5)
        kernel = self.add_weight(f"{name}_kernel", [rows, columns], initializer=initializer)
        return kernel, self.add_weight(f"{name}_bias", [columns], initializer=tf.zeros_initializer())

    def _add_rows(self, name: str, sizes: List[int]) -> List[Any]:
        glorot = tf.glorot_uniform_initializer()
        return [self.add_weight(f"{name}_{head}", [1, size], initializer=glorot) for head, size in enumerate(sizes)]

    def build(self, inputs_shape: Any) -> None:
        self.output_dim = self.output_dim or parts.width_to_build(inputs_shape)
        width, sizes = self.controller.output_size, self.state_size
        self._instruct = self._add_affine("parameters", width, self.total_parameter_num)
        self._emit = self._add_affine("output", width + sum(sizes.read_vector_list), self.output_dim)
        self._first_reads = self._add_rows("initial_read_vector", sizes.read_vector_list)
        self._first_addresses = self._add_rows("initial_address_weights", sizes.w_list)
        shape = [self.memory_size, self.memory_vector_dim]
        self._first_memory = self.add_weight("memory", shape, initializer=tf.constant_initializer(1e-6))
        self.built = True

    def _resume(self, state: NTMControllerState) -> Any:
        """The last reads, addresses and memory; at the first step, the learned ones."""
        carried = (list(state.read_vector_list), list(state.w_list), state.M)
        reads, addresses = list(map(tf.tanh, self._first_reads)), list(map(tf.nn.softmax, self._first_addresses))
        is_first = tf.equal(state.time, 0)
        return tf.nest.map_structure(
            lambda learned, last: tf.where_v2(is_first, learned, last), (reads, addresses, self._first_memory), carried
        )

    @without_autograph
    def call(self, x: Any, prev_state: NTMControllerState) -> Tuple[Any, NTMControllerState]:
        reads, addresses, memory = self._resume(prev_state)
        thought, controller_state = self.controller(tf.concat([x, *reads], 1), prev_state.controller_state)
        joined = parts.clip(tf.nn.xw_plus_b(thought, *self._instruct), self.clip_value)
        instructions = tf.split(joined, self._instruction_widths(), 1)
        addresses = [_address(one, memory, last, self.shift_range) for one, last in zip(instructions, addresses)]

        reads = [tf.reduce_sum(address[:, :, None] * memory, 1) for address in addresses[: self.read_head_num]]
        edits = instructions[self.num_heads :]
        for address, erase, add in zip(addresses[self.read_head_num :], edits[::2], edits[1::2]):
            rows = address[:, :, None]
            memory = memory * (1 - rows * tf.sigmoid(erase)[:, None]) + rows * tf.tanh(add)[:, None]
        output = parts.clip(tf.nn.xw_plus_b(tf.concat([thought, *reads], 1), *self._emit), self.clip_value)
        return output, NTMControllerState(controller_state, reads, addresses, memory, prev_state.time + 1)
