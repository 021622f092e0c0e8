"""What users' own tests import from `tensorflow.python`."""

import gc
import pickle
import tempfile
import unittest

import numpy as np

from tests.probes.kit import data, module, options, trace


def _outcomes(case):
    names = unittest.defaultTestLoader.getTestCaseNames(case)
    results = {name: case(name).run(unittest.TestResult()) for name in names if name != "test_session"}
    return {name: [len(result.failures), len(result.errors)] for name, result in results.items()}


def probe_decorators(tf):
    test_util = module(tf, "python.framework.test_util")
    events = []

    class Case(tf.test.TestCase):
        def setUp(self):
            super().setUp()
            events.append("setUp")

        def note(self):
            events.append([tf.executing_eagerly(), float(self.evaluate(tf.constant(2.0) * 3))])

        @test_util.run_in_graph_and_eager_modes(reset_test=True)
        def test_a_reset(self):
            self.note()

        @test_util.run_in_graph_and_eager_modes(reset_test=False)
        def test_b_kept(self):
            self.note()

        @test_util.run_deprecated_v1()
        def test_c_graph(self):
            self.note()

        @test_util.assert_no_new_pyobjects_executing_eagerly
        def test_d_really_runs(self):
            self.fail()

    try:
        return [_outcomes(Case), events]
    finally:
        gc.enable()


def probe_assertions(tf):
    def summary(value):
        return tf.Summary(value=[tf.Summary.Value(tag="a", simple_value=value)])

    def attribute(value):
        return tf.NodeDef(attr={"a": tf.AttrValue(list=tf.AttrValue.ListValue(f=[1.0, value]))})

    class Case(tf.test.TestCase):
        def test_protos_within_rounding(self):
            self.assertProtoEquals("value { tag: 'a' simple_value: 0.25 }", summary(0.2500001))
            self.assertProtoEquals(attribute(0.25), attribute(0.2500001))

        def test_protos_apart(self):
            self.assertProtoEquals(attribute(0.25), attribute(0.26))

        def test_protos_of_two_kinds(self):
            self.assertProtoEquals(attribute(0.25), summary(0.25))

        def test_a_column_near_a_row(self):
            self.assertArrayNear(np.array([[1.0], [2.0]]), [1.0, 2.05], 0.1)

        def test_a_column_far_from_a_row(self):
            self.assertArrayNear(np.array([[1.0], [2.0]]), [1.0, 2.2], 0.1)

        def test_a_matrix_is_no_array(self):
            self.assertArrayNear([1, 2], [[1, 2], [3, 4]], 0.1)

        def test_difference_is_taken_in_double(self):
            self.assertAlmostEqual(2 / 3, np.float32(0.6666666), delta=5e-8)

    return _outcomes(Case)


def probe_errstate(tf):
    callbacks = module(tf, "python.eager.execution_callbacks")
    seen = []
    with module(tf, "python.eager.context").eager_mode():
        zero = tf.constant([0.0, 1.0])
        callbacks.add_execution_callback(lambda op_type, *rest: seen.append(op_type))
        tf.exp(zero)
        callbacks.clear_execution_callbacks()
        with callbacks.errstate(inf_or_nan=callbacks.ExecutionCallback.RAISE):
            tf.exp(zero)
            try:
                tf.log(zero)
            except callbacks.InfOrNanError as error:
                seen.append([error.op_type, error.output_index, np.isinf(error.value)])
        return [seen, np.isinf(tf.log(zero).numpy())]


def probe_renamed(tf):
    x, used, _ = tf.constant(1.0), tf.Variable(2.0, name="used"), tf.Variable(3.0)
    found = module(tf, "python.ops.custom_gradient").get_dependent_variables([x], {"y": x * used})
    with module(tf, "python.ops.spectral_ops_test_util").fft_kernel_label_map():
        counts = module(tf, "python.ops.math_ops").bincount([0, 2, 2], minlength=4)
    with tf.Session() as session:
        return [
            [variable.name for variable in found],
            session.run(counts),
            module(tf, "python.framework.versions").__version__ == tf.__version__,
            module(tf, "python.pywrap_tensorflow").TF_bfloat16_type().__name__,
        ]


def probe_test_sessions_stay_on_the_cpu(tf):
    devices = []

    class Case(tf.test.TestCase):
        def test_it(self):
            for session in (self.session, self.cached_session, self.test_session):
                with session():
                    devices.append(tf.constant(1).device)
            with self.session(use_gpu=True):
                devices.append(tf.constant(1).device)

    return [_outcomes(Case), devices]


@options(needs="keras")
def probe_modules_of_keras_that_moved(tf):
    recurrent, steps = module(tf, "python.keras.layers.recurrent_v2"), tf.constant(data(2, 3, 2))
    layers = [
        recurrent.LSTM(2, name="a"),
        recurrent.GRU(2, "relu", return_sequences=True, name="b"),
        recurrent.GRU(2, reset_after=False, name="c"),
        tf.keras.layers.RNN(recurrent.GRUCell(2), name="d"),
        tf.keras.layers.RNN(recurrent.LSTMCell(2), name="e"),
        tf.keras.layers.Bidirectional(recurrent.LSTM(2, name="f"), name="g"),
    ]
    return [
        trace(tf, [layer(steps) for layer in layers]),
        module(tf, "python.keras.premade.linear").LinearModel is tf.keras.experimental.LinearModel,
        module(tf, "python.keras.api._v1.keras.layers").Dense is tf.keras.layers.Dense,
    ]


def probe_cifars_reader(tf):
    pixels = (np.arange(2 * 3072) % 251).astype("uint8").reshape(2, -1)
    with tempfile.NamedTemporaryFile() as file:
        pickle.dump({b"data": pixels, b"fine_labels": [7, 3]}, file, 3)
        file.flush()
        images, labels = module(tf, "python.keras.datasets.cifar").load_batch(file.name, "fine_labels")
    return [images.shape, images[:, :, 5, :2], labels]
