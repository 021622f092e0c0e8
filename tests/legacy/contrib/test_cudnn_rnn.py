"""The cuDNN layers, held against the compatible cells. Probes hold those, and the checkpoint's names, against 1.15."""

import numpy as np
import pytest

import tf1compat
from tests.probes import kit
from tests.support import after_original
from tf1compat import errors

pytestmark = after_original

INPUTS, LENGTHS = kit.data(4, 3, 2), [4, 0, 2]
CELLS = {
    "CudnnLSTM": lambda tf: tf.contrib.cudnn_rnn.CudnnCompatibleLSTMCell(3),
    "CudnnGRU": lambda tf: tf.contrib.cudnn_rnn.CudnnCompatibleGRUCell(3),
    "CudnnRNNTanh": lambda tf: tf.contrib.rnn.BasicRNNCell(3),
    "CudnnRNNRelu": lambda tf: tf.contrib.rnn.BasicRNNCell(3, tf.nn.relu),
}


def compatible_model(tf, kind, direction, inputs):
    """Returns the outputs, and the final state as cuDNN arranges it."""
    options = dict(sequence_length=LENGTHS, dtype=tf.float32, time_major=True)
    forward, backward = [CELLS[kind](tf) for _ in range(2)], [CELLS[kind](tf) for _ in range(2)]
    with tf.variable_scope("model"):
        if direction == "unidirectional":
            outputs, states = tf.nn.dynamic_rnn(tf.contrib.rnn.MultiRNNCell(forward), inputs, **options)
        else:
            outputs, *both = tf.contrib.rnn.stack_bidirectional_dynamic_rnn(forward, backward, inputs, **options)
            states = [state for layer in zip(*both) for state in layer]
    return outputs, [tf.stack(part) for part in zip(*(tf.nest.flatten(state)[::-1] for state in states))]


def stored(tf, path):
    reader = tf.train.load_checkpoint(str(path))
    return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


@pytest.mark.parametrize(
    "kind, direction",
    [
        ("CudnnLSTM", "unidirectional"),
        ("CudnnGRU", "bidirectional"),
        ("CudnnRNNTanh", "unidirectional"),
        ("CudnnRNNRelu", "unidirectional"),
    ],
)
def test_reads_and_writes_the_compatible_cells_checkpoints(tf1, tmp_path, kind, direction):
    with tf1.Graph().as_default(), tf1.Session() as session:
        results = compatible_model(tf1, kind, direction, tf1.constant(INPUTS))
        kit.initialize(tf1, session)
        expected = session.run(results)
        tf1.train.Saver().save(session, str(tmp_path / "cells"), write_meta_graph=False)

    layer = getattr(tf1.contrib.cudnn_rnn, kind)(2, 3, direction=direction, dropout=0.5, name="model")
    inputs = tf1.placeholder(tf1.float32, [None, None, 2])
    results, saver = layer(inputs, sequence_lengths=LENGTHS, training=False), tf1.train.Saver()
    with tf1.Session() as session:
        saver.restore(session, str(tmp_path / "cells"))
        kit.assert_same(kit.plain(session.run(results, {inputs: INPUTS})), kit.plain(expected), 1e-4, 1e-6)
        saver.save(session, str(tmp_path / "cudnn"), write_meta_graph=False)
    written = stored(tf1, tmp_path / "cudnn")
    assert written.pop("model/opaque_kernel").ndim == 1
    np.testing.assert_equal(written, stored(tf1, tmp_path / "cells"))


def test_the_opaque_vector_is_in_cudnns_order(tf1):
    """Every matrix and then every bias, with the gates as input, forget, candidate, output."""
    model = kit.module(tf1, "contrib.cudnn_rnn.python.ops.cudnn_rnn_ops").CudnnLSTM(1, 2, 3)
    opaque, x, h, c = kit.data(56), kit.data(1, 1, 3, seed=1), kit.data(1, 1, 2, seed=2), kit.data(1, 1, 2, seed=3)
    gates = opaque[:24].reshape(8, 3) @ x[0, 0] + opaque[24:40].reshape(8, 2) @ h[0, 0] + opaque[40:48] + opaque[48:]
    admit, keep, _, emit = 1 / (1 + np.exp(-gates.reshape(4, 2)))
    memory = keep * c + admit * np.tanh(gates[4:6])

    canonical = model.params_to_canonical(tf1.constant(opaque))
    with tf1.Session() as session:
        results = session.run(model(x, h, c, model.canonical_to_params(*canonical)))
        assert session.run(model.params_size()) == 56
        np.testing.assert_equal(session.run(canonical[0][1]), opaque[6:12].reshape(2, 3))
    np.testing.assert_allclose(results, [emit * np.tanh(memory)] * 2 + [memory], rtol=1e-5)


def test_trains_and_resumes_through_a_meta_graph(tf1, tmp_path):
    outputs, _ = tf1.contrib.cudnn_rnn.CudnnLSTM(1, 3, seed=1)(tf1.constant(INPUTS))
    loss = tf1.identity(tf1.reduce_mean(tf1.square(outputs - 0.5)), "loss")
    optimizer = tf1.train.AdamOptimizer(0.05)
    step = tf1.group(tf1compat.build_train_op(loss, optimizer), name="step")

    def three_losses(session):
        return [(session.run("step"), session.run("loss:0"))[1] for _ in range(3)]

    with tf1.Session() as session:
        session.run([tf1.variables_initializer(tf1.trainable_variables()), tf1compat.optimizer_initializer(optimizer)])
        session.run(step)
        path = tf1.train.Saver(sharded=True).save(session, str(tmp_path / "model"))
        expected = three_losses(session)
    with tf1.Graph().as_default(), tf1.Session() as session:
        tf1.train.import_meta_graph(path + ".meta").restore(session, path)
        np.testing.assert_allclose(three_losses(session), expected, rtol=1e-6)
    assert expected == sorted(expected, reverse=True)


def test_batch_major_and_dropout_between_layers(tf1):
    cudnn, inputs = tf1.contrib.cudnn_rnn, tf1.constant(INPUTS)
    deep, shallow, start = cudnn.CudnnGRU(2, 3, dropout=0.5), cudnn.CudnnGRU(1, 3, dropout=0.5), kit.data(2, 3, 3)
    tensors = {
        "time major": deep(inputs, (start,), training=False),
        "batch major": deep(
            tf1.transpose(inputs, [1, 0, 2]), (start.swapaxes(0, 1),), time_major=False, training=False
        ),
        "dropped": deep(inputs, (start,)),
        "one layer": [shallow(inputs, training=training)[0] for training in (True, False)],
    }
    with tf1.Session() as session:
        kit.initialize(tf1, session)
        values = session.run(tensors)
    for plain, swapped in zip(tf1.nest.flatten(values["time major"]), tf1.nest.flatten(values["batch major"])):
        np.testing.assert_allclose(swapped.swapaxes(0, 1), plain, atol=1e-6)
    changed = np.abs(values["dropped"][1][0] - values["time major"][1][0]).max((1, 2)) > 1e-6
    assert list(changed) == [False, True]
    np.testing.assert_array_equal(*values["one layer"])


def test_a_checkpoint_of_other_sizes_is_refused(tf1, tmp_path):
    with tf1.Graph().as_default(), tf1.Session() as session:
        tf1.contrib.cudnn_rnn.CudnnRNNTanh(1, 2).build([None, None, 3])
        session.run(tf1.global_variables_initializer())
        path = tf1.train.Saver().save(session, str(tmp_path / "model"), write_meta_graph=False)
    tf1.contrib.cudnn_rnn.CudnnRNNTanh(1, 3).build([None, None, 2])
    with tf1.Session() as session, pytest.raises(tf1.errors.InvalidArgumentError, match="[Ss]hape"):
        tf1.train.Saver().restore(session, path)


def test_what_is_not_supplied_says_so(tf1):
    cudnn, inputs = tf1.contrib.cudnn_rnn, tf1.constant(INPUTS)
    with pytest.raises(errors.UnsupportedError, match="linear_input"):
        cudnn.CudnnGRU(1, 2, input_mode="auto_select")(inputs)
    with pytest.raises(errors.UnsupportedError, match="num_proj"):
        cudnn.CudnnParamsFormatConverterLSTM(1, 2, 2, num_proj=1)
    with pytest.raises(errors.UnsupportedError, match="partition"):
        with tf1.variable_scope("split", partitioner=tf1.fixed_size_partitioner(2)):
            cudnn.CudnnGRU(1, 2)(inputs)
