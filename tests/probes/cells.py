"""tf.nn.rnn_cell, and the functions that unroll its cells."""

import copy

from tests.probes import kit
from tests.probes.layers import signatures

_CELLS = {
    "basic": lambda tf, cells: cells.BasicRNNCell(2, activation="relu"),
    "gru": lambda tf, cells: cells.GRUCell(2, name="gated"),
    "basic_lstm_flat": lambda tf, cells: cells.BasicLSTMCell(2, state_is_tuple=False),
    "lstm": lambda tf, cells: cells.LSTMCell(3, use_peepholes=True, cell_clip=0.3, num_proj=2, proj_clip=0.05),
    "sharded_lstm": lambda tf, cells: cells.LSTMCell(2, num_unit_shards=2),
    "wrapped_stack": lambda tf, cells: cells.MultiRNNCell(
        [cells.ResidualWrapper(cells.GRUCell(2)), cells.DeviceWrapper(cells.BasicLSTMCell(1), "/cpu:0")]
    ),
    "dropout": lambda tf, cells: cells.DropoutWrapper(cells.LSTMCell(2), 0.7, tf.constant(0.8), 0.6, seed=5),
    "variational_dropout": lambda tf, cells: cells.DropoutWrapper(
        cells.GRUCell(2), 0.7, 0.8, 0.6, variational_recurrent=True, input_size=2, dtype=tf.float32, seed=5
    ),
    "copied": lambda tf, cells: copy.deepcopy(cells.MultiRNNCell([cells.BasicRNNCell(2)])),
}


def _unrolled(make):
    def probe(tf):
        tf.set_random_seed(1)
        cell, x = make(tf, tf.nn.rnn_cell), tf.constant(kit.data(2, 3, 2))
        result = tf.nn.dynamic_rnn(cell, x, [3, 2], dtype=tf.float32, parallel_iterations=1)
        return kit.trace(tf, result, wrt=[x]), [weight.name for weight in cell.weights if "bias" in weight.name]

    return probe


PROBES = {name: _unrolled(make) for name, make in _CELLS.items()}


def probe_user_cells(tf):
    class WithoutInit(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 2

        def __init__(self):
            pass

        def __call__(self, inputs, state, scope=None):
            with tf.variable_scope(scope or type(self).__name__):
                state = tf.tanh(tf.layers.dense(inputs, 2) + state * tf.get_variable("gain", [2]))
            return state, state

    class WithCall(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 2

        def call(self, inputs, state):
            state = inputs + tf.matmul(state, tf.get_variable("mix", [2, 2]))
            return state, state

    steps = tf.unstack(tf.constant(kit.data(3, 1, 2)))
    forward = tf.nn.rnn_cell.MultiRNNCell([WithoutInit(), WithCall()])
    return kit.trace(tf, tf.nn.static_bidirectional_rnn(forward, WithCall(), steps, dtype=tf.float32))


def probe_private_spellings(tf):
    rnn, cells = kit.module(tf, "python.ops.rnn"), kit.module(tf, "python.ops.rnn_cell_impl")
    cell = cells.BasicLSTMCell(1)
    cells.assert_like_rnncell("cell", cell)
    state = cells._zero_state_tensors(cell.state_size, 2, tf.float32)
    x = tf.constant(kit.data(2, 3, 1))
    result = rnn.bidirectional_dynamic_rnn(cell, cells.BasicLSTMCell(1), x, [3, 1], state, state)
    extras = [rnn._transpose_batch_time(x), cells._concat(2, 3)]
    return kit.trace(tf, [result, extras]), cells._WEIGHTS_VARIABLE_NAME, type(result[1][0]) is cells.LSTMStateTuple


def probe_signatures(tf):
    return signatures(tf.nn.rnn_cell, "RNNCell BasicRNNCell GRUCell BasicLSTMCell LSTMCell MultiRNNCell".split())
