"""A fused LSTM beside the while loop that it replaces."""

import numpy as np
import pytest

from tf1compat._backend import tf
from tf1compat._graph.fetches import roots_of
from tf1compat._graph.walks import reachable
from tf1compat._speed.tuning import lstm_loops, rewriting
from tf1compat._speed.tuning.choices import Choices
from tf1compat._speed.tuning.replica import imported

INPUTS = np.random.RandomState(0).randn(4, 5, 3).astype("f")


def basic(tf1, x):
    return tf1.nn.dynamic_rnn(tf1.nn.rnn_cell.BasicLSTMCell(3), x, dtype=tf.float32)


def last_state_only(tf1, x):
    return basic(tf1, x)[1].c


def stacked_with_lengths(tf1, x):
    cell = tf1.nn.rnn_cell.MultiRNNCell([tf1.nn.rnn_cell.LSTMCell(size, forget_bias=0.5) for size in (2, 3)])
    return tf1.nn.dynamic_rnn(cell, x, tf1.constant([4, 0, 2, 1]), dtype=tf.float32)


def shared_and_time_major(tf1, x):
    first = tf1.get_variable("first", [5, 3])
    state = tf1.nn.rnn_cell.LSTMStateTuple(first, first)
    cell = tf1.nn.rnn_cell.MultiRNNCell([tf1.nn.rnn_cell.BasicLSTMCell(3)] * 2)
    return tf1.nn.dynamic_rnn(cell, x, initial_state=(state, state), time_major=True)


def bidirectional_on_resources(tf1, x):
    cells = [tf1.nn.rnn_cell.BasicLSTMCell(2) for _ in range(2)]
    with tf1.variable_scope("model", use_resource=True):
        return tf1.nn.bidirectional_dynamic_rnn(*cells, x, tf1.constant([5, 3, 2, 1]), dtype=tf.float32)


@pytest.mark.parametrize(
    "build", [basic, last_state_only, stacked_with_lengths, shared_and_time_major, bidirectional_on_resources]
)
def test_values_and_gradients_are_the_loops(tf1, build):
    tf1.set_random_seed(1)
    x = tf1.placeholder(tf.float32, [None, None, 3])
    results = tf.nest.flatten(build(tf1, x))
    sources = [x, *tf1.trainable_variables()]
    wanted = results + tf1.gradients(sum(tf1.reduce_sum(tf1.sin(result + 1)) for result in results), sources)
    with tf1.name_scope("second"):
        wanted += [gradient for gradient in tf1.gradients(results[0], sources) if gradient is not None]
    names, initializer = [tensor.name for tensor in wanted], tf1.global_variables_initializer().name

    graph = tf1.get_default_graph()
    fused = imported(rewriting.rewritten(graph, Choices(fused_lstm=True), [names]))
    kinds = {op.type for op in reachable(roots_of(fused, names))}
    assert {"BlockLSTM", "BlockLSTMGrad"} <= kinds and "Enter" not in kinds

    def values(graph):
        with tf.Session(graph=graph) as session:
            session.run(initializer)
            return session.run(names, {x.name: INPUTS})

    for found, expected in zip(values(fused), values(graph)):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def test_other_cells_are_left_alone(tf1):
    cells = tf1.nn.rnn_cell
    x = tf1.zeros([2, 4, 3])
    others = [
        cells.GRUCell(3),
        cells.LSTMCell(3, use_peepholes=True),
        cells.LSTMCell(3, cell_clip=1.0),
        cells.LSTMCell(3, num_proj=2),
        cells.BasicLSTMCell(3, activation=tf1.nn.relu),
        cells.BasicLSTMCell(3, state_is_tuple=False),
        cells.DropoutWrapper(cells.BasicLSTMCell(3), state_keep_prob=0.5),
        cells.ResidualWrapper(cells.BasicLSTMCell(3)),
        cells.MultiRNNCell([cells.GRUCell(3), cells.BasicLSTMCell(3)]),
    ]
    for number, cell in enumerate(others):
        tf1.nn.dynamic_rnn(cell, x, dtype=tf.float32, scope=f"other{number}")
    tf1.nn.dynamic_rnn(cells.BasicLSTMCell(3), tf1.cast(x, tf.float64), dtype=tf.float64, scope="double")
    tf1.map_fn(lambda batch: basic(tf1, batch)[0], x[tf.newaxis])
    assert lstm_loops.find(tf1.get_default_graph()) == []
