"""cuDNN's kernel beside the plain ops that it replaces. Without a GPU, a stand-in computes what the real node would."""

import numpy as np
import pytest

from tests.probes import kit
from tests.speed import cudnn_stand_in
from tests.speed import test_lstm_fusion as loops
from tests.support import after_original, has_gpu
from tf1compat._backend import gpus, tf
from tf1compat._graph.fetches import roots_of
from tf1compat._graph.walks import reachable
from tf1compat._speed.tuning import rewriting
from tf1compat._speed.tuning.choices import Choices
from tf1compat._speed.tuning.replica import imported

pytestmark = after_original

INPUTS, LENGTHS = kit.data(4, 3, 3), [2, 0, 3, 1]


def values(graph, names):
    with tf.Session(graph=graph) as session:
        session.run("init")
        return session.run(names, {"x:0": INPUTS})


def runnable(graph_def):
    return imported(graph_def) if has_gpu() else cudnn_stand_in.runnable(graph_def)


def differentiated(tf1, build, shape=(None, 3, 3), **options):
    """The names of the results, and of two sets of their gradients."""
    tf1.set_random_seed(1)
    x = tf1.placeholder(tf.float32, shape, "x")
    with tf1.variable_scope("", initializer=tf1.random_uniform_initializer(-0.7, 0.7, seed=1)):
        results = tf.nest.flatten(build(tf1, x))
    sources = [x, *tf1.trainable_variables()]
    loss = sum(tf1.reduce_sum(tf1.sin(result + 1)) for result in results + sources)
    wanted = results + tf1.gradients(loss, sources, **options)
    with tf1.name_scope("second"):
        wanted += [gradient for gradient in tf1.gradients(results[-1], sources) if gradient is not None]
    tf1.global_variables_initializer()
    return [tf1.convert_to_tensor(tensor).name for tensor in wanted]


def assert_fused_alike(tf1, build, **options):
    names = differentiated(tf1, build, **options)
    graph = tf1.get_default_graph()
    graph_def = rewriting.rewritten(graph, Choices(cudnn=True), [names])
    # The tuner checks the rewrite of an imported copy, and the script runs that of its own graph.
    checked = rewriting.rewritten(imported(graph.as_graph_def()), Choices(cudnn=True), [names])
    assert {node.name: node.input for node in checked.node} == {node.name: node.input for node in graph_def.node}
    kinds = {op.type for op in reachable(roots_of(imported(graph_def), names))}
    assert {"CudnnRNNV3", "CudnnRNNBackpropV3"} <= kinds and not kinds & {"Enter", "Switch", "MatMul", "Sigmoid"}
    for name, found, expected in zip(names, values(runnable(graph_def), names), values(graph, names)):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5, err_msg=name)


def dynamic_in_both_directions(tf1, x):
    cells = [[tf1.nn.rnn_cell.LSTMCell(2, forget_bias=0.3)] for _ in range(2)]
    with tf1.variable_scope("model", use_resource=True):
        return tf1.contrib.rnn.stack_bidirectional_dynamic_rnn(*cells, x, sequence_length=LENGTHS, dtype=tf.float32)


def dynamic_with_a_shared_cell(tf1, x):
    first = tf1.get_variable("first", [3, 3])
    state, cell = tf1.nn.rnn_cell.LSTMStateTuple(first, first), tf1.nn.rnn_cell.BasicLSTMCell(3)
    stack = tf1.nn.rnn_cell.MultiRNNCell([cell] * 2)
    return tf1.nn.dynamic_rnn(stack, x, [9, 0, 2], (state, state), time_major=True)


@pytest.mark.parametrize("build", [loops.last_state_only, dynamic_in_both_directions, dynamic_with_a_shared_cell])
def test_while_loops(tf1, build):
    assert_fused_alike(tf1, build)


def stack(tf1):
    return tf1.nn.rnn_cell.MultiRNNCell([tf1.nn.rnn_cell.LSTMCell(size, forget_bias=0.5) for size in (2, 3)])


def static_stack(tf1, x):
    return tf1.nn.static_rnn(stack(tf1), tf1.unstack(x, axis=1), dtype=tf.float32)


def static_stack_with_lengths(tf1, x):
    first = [tf1.nn.rnn_cell.LSTMStateTuple(*[tf1.get_variable(f"first{size}", [4, size])] * 2) for size in (2, 3)]
    return tf1.nn.static_rnn(stack(tf1), tf1.unstack(x, axis=1), tuple(first), sequence_length=[2, 1, 2, 1])


def static_in_both_directions(tf1, x):
    cells, steps = [tf1.nn.rnn_cell.BasicLSTMCell(2) for _ in range(2)], tf1.unstack(x, axis=1)
    with tf1.variable_scope("model", use_resource=True):
        return tf1.nn.static_bidirectional_rnn(*cells, steps, dtype=tf.float32, sequence_length=LENGTHS)[0]


def unrolled_by_hand(tf1, x):
    cell, outputs = tf1.nn.rnn_cell.BasicLSTMCell(3), []
    with tf1.variable_scope("model", use_resource=True):
        state = tf1.nn.rnn_cell.LSTMStateTuple(x[:, 0], tf1.get_variable("first", [4, 3]))
        for inputs in [x[:, 1]] * 2 + [x[:, 2]]:
            output, state = cell(inputs, state)
            outputs.append(output)
    return state.c, outputs[1]


@pytest.mark.parametrize(
    "build, options",
    [
        (static_stack, {"gate_gradients": True}),
        (static_stack, {"shape": INPUTS.shape, "aggregation_method": tf.AggregationMethod.EXPERIMENTAL_TREE}),
        (static_stack_with_lengths, {"gate_gradients": True}),
        (static_in_both_directions, {}),
        (unrolled_by_hand, {"shape": INPUTS.shape, "colocate_gradients_with_ops": True}),
    ],
)
def test_unrolled_cells(tf1, build, options):
    assert_fused_alike(tf1, build, **options)


def cudnn_layer(kind, layers, lengths, **options):
    def build(tf1, x):
        start = tf1.random_uniform_initializer(-0.5, 0.5, seed=2)
        layer = getattr(tf1.contrib.cudnn_rnn, kind)(layers, 2, bias_initializer=start, seed=3, **options)
        shapes = enumerate(layer.state_shape(4))
        first = tuple(tf1.transpose(tf1.get_variable(f"first{part}", shape), [1, 0, 2]) for part, shape in shapes)
        return layer(x, first, lengths, time_major=False)

    return build


@pytest.mark.parametrize(
    "build",
    [
        cudnn_layer("CudnnLSTM", 2, LENGTHS, dropout=0.4),
        cudnn_layer("CudnnGRU", 2, None),
        cudnn_layer("CudnnRNNTanh", 2, LENGTHS, direction="bidirectional"),
        cudnn_layer("CudnnRNNRelu", 1, None),
    ],
)
def test_the_cudnn_layers(tf1, build):
    assert_fused_alike(tf1, build)


def test_the_cudnn_layers_can_take_the_kernel_by_default(tf1, monkeypatch):
    from tf1compat._legacy.contrib.cudnn_rnn import recurrence

    build = cudnn_layer("CudnnLSTM", 1, LENGTHS)
    with tf1.Graph().as_default() as plain:
        plain_names = differentiated(tf1, build)
    monkeypatch.setattr(recurrence, "KERNEL_BY_DEFAULT", True)
    with tf1.device("/cpu:0"):
        assert not gpus.takes_new_ops()
    monkeypatch.setattr(gpus, "takes_new_ops", lambda: True)
    # One gradient only: the real kernel has a single reserve space.
    names = differentiated(tf1, build)[:7]
    graph_def = tf1.get_default_graph().as_graph_def()
    assert "CudnnRNNV3" in {node.op for node in graph_def.node}
    for found, expected in zip(values(runnable(graph_def), names), values(plain, plain_names[:7])):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def fed_its_own_output(tf1, steps, cell):
    output, state = steps[0], cell.zero_state(4, tf.float32)
    for _ in steps:
        output, state = cell(output * 2, state)
    return output


def with_each_memory_used(tf1, steps, cell):
    state, total = cell.zero_state(4, tf.float32), 0
    for step in steps:
        _, state = cell(step, state)
        total += state.c
    return total + state.h


def differentiated_twice(tf1, steps, cell):
    return tf1.gradients(tf1.gradients(tf1.nn.static_rnn(cell, steps, dtype=tf.float32)[0], steps), steps)[0]


def with_sparse_gradients(tf1, steps, cell):
    return tf1.gradients(tf1.gather(tf1.nn.static_rnn(cell, steps, dtype=tf.float32)[0][-1], [1, 0]), steps)[0]


def on_the_cpu(tf1, steps, cell):
    with tf1.device("/cpu:0"):
        return tf1.nn.dynamic_rnn(cell, tf1.stack(steps), dtype=tf.float32)[0]


def in_a_branch(tf1, steps, cell):
    def branch():
        sequence = tf1.stack(tf1.nn.static_rnn(cell, steps, dtype=tf.float32)[0])
        return tf1.contrib.cudnn_rnn.CudnnGRU(1, 3)(tf1.nn.dynamic_rnn(cell, sequence, dtype=tf.float32)[0])[0]

    return tf1.cond(steps[0][0, 0] > 0, branch, lambda: tf1.stack(steps))


def outside_the_step(tf1, steps, cell):
    tf1.nn.static_rnn(cell, steps, dtype=tf.float32)
    return steps[0]


@pytest.mark.parametrize(
    "build",
    [
        fed_its_own_output,
        with_each_memory_used,
        differentiated_twice,
        with_sparse_gradients,
        on_the_cpu,
        in_a_branch,
        outside_the_step,
    ],
)
def test_what_the_kernel_cannot_do_is_left_alone(tf1, build):
    result = build(tf1, tf1.unstack(tf1.constant(INPUTS), axis=1), tf1.nn.rnn_cell.BasicLSTMCell(3))
    assert rewriting.regions_for_cudnn(tf1.get_default_graph(), [[result.name]]) == []
