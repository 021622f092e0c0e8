import inspect

import numpy as np
import pytest

from tests.support import RELEASE
from tests.train.support import control_flow_v2, keras, sgd, started, tf, variable
from tf1compat import (
    and_mask,
    build_momentum_graph,
    build_train_op,
    center_loss,
    check_finite,
    clip_by_global_norm,
    errors,
    per_example_gradients,
    print_shape,
)

X = np.array([[1, 2], [3, -4], [0.5, 0]], np.float32)


def test_per_example_gradients_in_a_graph(variables):
    x, ids = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.int32, [None])
    weights, table, unused = variable("w", [[1], [2]]), variable("table", [0, 0]), variable("unused", [1])
    losses = tf.square(tf.matmul(x, weights))[:, 0] + tf.gather(table, ids)
    gradients = per_example_gradients(losses, [weights, table, unused])
    assert [each.shape.as_list() for each in gradients] == [[None, 2, 1], [None, 2], [None, 1]]
    session = started()
    for size in (3, 1):
        found = session.run(gradients, {x: X[:size], ids: [1, 0, 1][:size]})
        np.testing.assert_allclose(found[0][..., 0], (2 * (X @ [[1], [2]]) * X)[:size])
        assert found[1].tolist() == [[0, 1], [1, 0], [0, 1]][:size] and found[2].tolist() == [[0]] * size


LAYERS = {
    "cond": lambda h, w: tf.cond(tf.placeholder_with_default(True, []), lambda: h * h * w, lambda: h),
    "untaken cond": lambda h, w: tf.cond(tf.placeholder_with_default(False, []), lambda: tf.cumsum(h * w), lambda: h),
    "loop": lambda h, w: tf.while_loop(lambda i, _: i < 2, lambda i, h: (i + 1, h * w), [0, h])[1],
    "mixing the batch": lambda h, w: tf.cumsum(h - tf.reduce_mean(h * h, 0), 1),
    "convolution": lambda h, w: tf.nn.conv2d(h[:, None, :, None], w[None, :, None, None], [1] * 4, "SAME")[:, 0, :, 0],
}


@pytest.mark.parametrize("layer", LAYERS)
def test_per_example_gradients_equal_one_backward_pass_each(graph, v1_control_flow, layer):
    x, weights = tf.placeholder(tf.float32, [None, 2]), variable("w", [0.5, 2])
    losses = tf.reduce_sum(LAYERS[layer](x * weights, weights), 1)
    one_by_one = [tf.gradients(losses[index], weights)[0] for index in range(len(X))]
    found = per_example_gradients(losses, [weights])[0]
    session = started()
    np.testing.assert_allclose(session.run(found, {x: X}), [session.run(each, {x: X}) for each in one_by_one], 1e-5)


def recurrent(tf1, h, w, **options):
    cell = tf1.nn.rnn_cell.LSTMCell(2, initializer=tf1.constant_initializer(0.3))
    return tf1.nn.dynamic_rnn(cell, tf1.stack([h, h * w, h], 1), dtype=tf1.float32, **options)[0][:, 1]


SEQUENCES = {
    "loop": lambda tf1, h, w: LAYERS["loop"](h, w),
    "map_fn": lambda tf1, h, w: tf.map_fn(lambda row: row * row * w, h),
    "scan": lambda tf1, h, w: tf.scan(lambda total, row: total * w + tf.gather(w, [1, 1]) * row, h),
    "dynamic_rnn": recurrent,
    "dynamic_rnn with lengths": lambda tf1, h, w: recurrent(tf1, h, w, sequence_length=tf.range(tf.shape(h)[0]) + 1),
    "cond": lambda tf1, h, w: LAYERS["cond"](h, w),
    "loop in a cond": lambda tf1, h, w: tf.cond(h[0, 0] > 0, lambda: LAYERS["loop"](h, w), lambda: h),
    "loop in a loop": lambda tf1, h, w: tf.map_fn(lambda row: LAYERS["loop"](row, w), h),
    "cond in a loop": lambda tf1, h, w: tf.map_fn(lambda r: tf.cond(r[1] > 0, lambda: r * w, lambda: r * r), h),
}


@pytest.mark.parametrize("v2", [False, True], ids=["v1", "v2"])
@pytest.mark.parametrize("layer", SEQUENCES)
def test_per_example_gradients_through_loops(tf1, layer, v2):
    with control_flow_v2(v2), tf.variable_scope("", use_resource=v2):
        x, weights = tf.placeholder(tf.float32, [None, 2]), variable("w", [0.5, 2])
        losses = tf.reduce_sum(SEQUENCES[layer](tf1, x * weights, weights), 1)
        if not v2 and " in a " in layer:
            with pytest.raises(errors.UnsupportedError, match="enable_control_flow_v2"):
                per_example_gradients(losses, [weights])
            return
        found = per_example_gradients(losses, tf.trainable_variables())
        index = tf.placeholder(tf.int32, [])
        one = [tf.convert_to_tensor(each) for each in tf.gradients(losses[index], tf.trainable_variables())]
    session = started()
    one_by_one = zip(*(session.run(one, {x: X, index: each}) for each in range(len(X))))
    for gradients, expected in zip(session.run(found, {x: X}), one_by_one):
        assert np.any(expected)
        np.testing.assert_allclose(gradients, expected, 1e-4, 1e-6)


@pytest.mark.parametrize("way", ["eager", "tape", "graph"])
def test_per_example_gradients_through_a_loop_in_a_function(eager, way):
    weights = tf.Variable([1.0, 2.0], use_resource=True)

    @tf.function
    def model(x):
        return tf.map_fn(lambda row: tf.reduce_sum(row * weights * weights), x)

    def gradients(x):
        with tf.GradientTape() as tape:
            losses = model(x) if way == "eager" else model.python_function(x)
        return per_example_gradients(losses, [weights], None if way == "graph" else tape)[0]

    found = (gradients if way == "eager" else tf.function(gradients))(tf.constant(X))
    assert found.numpy().tolist() == (2 * X * [1, 2]).tolist()


@pytest.mark.skipif(RELEASE < (2, 5), reason="tf.function has no jit_compile")
@pytest.mark.parametrize("batch", [3, None])
def test_per_example_gradients_through_a_recurrence_under_xla(eager, v2_control_flow, batch):
    weight = tf.Variable(3.0, use_resource=True)

    def gradients(x):
        with tf.GradientTape() as tape:
            losses = tf.scan(lambda total, step: (total + step) * weight, tf.transpose(x), 0 * x[:, 0])[-1]
        return per_example_gradients(losses, [weight], tape)[0]

    compiled = tf.function(gradients, input_signature=[tf.TensorSpec([batch, 2])], jit_compile=True, autograph=False)
    assert compiled(X).numpy().tolist() == (X @ [2 * 3, 1]).tolist()


@pytest.mark.parametrize("compiled", [False, True])
def test_per_example_gradients_from_a_tape(eager, compiled):
    weights, table, unused = (tf.Variable(value, use_resource=True) for value in ([1.0, 2.0], [0.0, 0.0], 1.0))

    def gradients(x):
        with tf.GradientTape() as tape:
            losses = tf.reduce_sum(x * weights, 1) + tf.gather(table, tf.cast(x[:, 1] > 0, tf.int32))
        return per_example_gradients(losses, [weights, table, unused], tape)

    if compiled:
        gradients = tf.function(gradients, input_signature=[tf.TensorSpec([None, 2])])
    found = [each.numpy().tolist() for each in gradients(tf.constant(X))]
    assert found == [X.tolist(), [[0, 1], [1, 0], [1, 0]], [0, 0, 0]]


def test_per_example_gradients_refuses(eager):
    with pytest.raises(errors.EagerModeError, match="GradientTape"):
        per_example_gradients(tf.ones([2]), [])
    with pytest.raises(errors.InvalidValueError, match="one loss per example"):
        per_example_gradients(tf.ones([]), [])


@pytest.mark.parametrize("threshold, expected", [(1.0, [3, 0, 0, 0]), (0.8, [3, 0, -0.8, 0]), (0.2, [3, 1, -0.8, 0])])
def test_and_mask(eager, threshold, expected):
    gradients = np.array([[1, 2, 3, 4, 5], [3, 3, 1, -1, -1], [-1, -1, -1, -1, 0], [2, 2, -1, -1, 0]], np.float64).T
    np.testing.assert_allclose(and_mask(gradients, threshold).numpy(), expected)


def test_and_mask_refuses_a_threshold_that_is_no_share():
    with pytest.raises(errors.InvalidValueError, match="between 0 and 1"):
        and_mask([[1.0]], 2)


def test_print_shape_in_a_session(graph, capfd):
    x, table = tf.placeholder(tf.float32, [None, 2]), variable("table", np.zeros((5, 2)))
    sparse = tf.IndexedSlices(x, tf.range(tf.shape(x)[0]), tf.shape(table))
    fetches = print_shape(x, "x {} %s"), print_shape({"a": None, "b": sparse}, "nest")["b"]
    dense, rows = started().run(fetches, {x: X})
    assert dense.tolist() == rows.values.tolist() == X.tolist()
    assert sorted(capfd.readouterr().out.splitlines()) == ["nest[1]: values [3 2] of [5 2]", "x {} %s: [3 2]"]


def test_print_shape_eagerly_and_in_a_function(eager, capfd):
    x = tf.constant(X)
    assert print_shape(x, "eager") is x
    function = tf.function(lambda x: [print_shape(x, "traced"), x][1], input_signature=[tf.TensorSpec([None, 2])])
    function(x), function(x[:1])
    assert capfd.readouterr().out.splitlines() == ["eager: [3 2]", "traced: [3 2]", "traced: [1 2]"]


@pytest.mark.skipif(not hasattr(keras.Model, "train_step"), reason="this Keras has no train_step")
@pytest.mark.filterwarnings("ignore:XLA cannot print")
@pytest.mark.parametrize("xla", [False, True])
def test_in_a_keras_train_step(capfd, xla):
    can_choose = "jit_compile" in inspect.signature(keras.Model.compile).parameters
    if xla and not can_choose:
        pytest.skip("this Keras does not compile with XLA")

    class Masked(keras.Sequential):
        def train_step(self, x):
            with tf.GradientTape() as tape:
                losses = self(print_shape(x, "batch"))[:, 0]
            gradients = per_example_gradients(losses, self.trainable_variables, tape)
            self.optimizer.apply_gradients(zip(map(and_mask, gradients), self.trainable_variables))
            return {"loss": tf.reduce_mean(losses)}

    model = Masked([keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")])
    model.compile(optimizer=keras.optimizers.SGD(1.0), **({"jit_compile": xla} if can_choose else {}))
    model.fit(X, batch_size=2, shuffle=False, verbose=0)
    assert model.get_weights()[0].tolist() == [[-2.5], [0]]
    lines = capfd.readouterr().out.splitlines()
    if xla:
        assert lines and set(lines) <= {"batch: [2 2]", "batch: [1 2]", "batch: [? 2]"}
    else:
        assert lines == ["batch: [2 2]", "batch: [1 2]"]


@pytest.mark.skipif(RELEASE < (2, 5), reason="tf.function has no jit_compile")
def test_what_xla_drops_is_said(eager, capfd):
    weight = tf.Variable(1.0, use_resource=True)
    with pytest.warns(UserWarning, match="XLA cannot print"):
        assert tf.function(lambda x: print_shape(x, "x") + 1, jit_compile=True)(X).numpy().tolist() == (X + 1).tolist()
    assert capfd.readouterr().out == "x: [3 2]\n"
    with pytest.warns(UserWarning, match="check_finite stops nothing"):
        tf.function(lambda x: check_finite([(x, weight)])[0][0], jit_compile=True)(X)


@pytest.mark.parametrize(
    "dtype, size, limit",
    [("float32", size, 1) for size in (0.1, 10, 1e12, 1e13, 1e20, 8e37)]
    + [("float32", 1e20, 1e30), ("float32", 1e30, 1e20), ("float32", 0, 1), ("float64", 1e200, 1)]
    + [("float64", 1e307, 1e-3), ("float16", 1e4, 1e-3), ("complex64", 1e20j, 1)]
    + [("float32", 7e37, 1e-30), ("float32", 1e11, 1e-30), ("float32", 1e-25, 1e-26), ("float32", 1e-30, 1)]
    + [("float64", 1e300, 1e-300), ("float64", 1e-200, 1e-210)],
)
def test_clipping_keeps_the_direction_of_any_finite_gradient(graph, dtype, size, limit):
    dense, rows = tf.placeholder(dtype, [None]), tf.placeholder(dtype, [None])
    pairs = [(dense, "a"), (None, "b"), (tf.IndexedSlices(rows, tf.constant([1, 1])), "c"), (dense[:0], "d")]
    clipped = [gradient for gradient, _ in clip_by_global_norm(limit)(pairs)]
    found = tf.Session().run([clipped[0], clipped[2].values], {dense: [3 * size], rows: [-2 * size] * 2})
    unit = size if 5 * abs(size) <= limit else size / abs(size) * limit / 5
    np.testing.assert_allclose(found, [[3 * unit], [-4 * unit]], 2e-3 if dtype == "float16" else 1e-6)
    assert clipped[1] is None and found[0].dtype == dtype


@pytest.mark.parametrize("limit, factor", [(1e30, 1), (np.inf, 1), (1e19, 0.1)])
def test_clipping_keeps_a_small_entry_beside_a_huge_one(graph, limit, factor):
    gradient = tf.placeholder(tf.float32, [2])
    found = tf.Session().run(clip_by_global_norm(limit)([(gradient, "a")])[0][0], {gradient: [1e20, 1e-16]})
    np.testing.assert_allclose(found, [1e20 * factor, 1e-16 * factor], 1e-6)


def test_center_loss_follows_the_paper_also_after_a_run(variables):
    labels, shift = tf.placeholder(tf.int32, [None]), variable("shift", [0, 0])
    loss, centers = center_loss(X + shift, labels, 3)
    session = started()
    train_op = build_train_op(loss, sgd(0.1))
    expected, offset, classes = np.zeros((3, 2)), np.zeros(2), np.array([2, 0, 2])
    for _ in range(30):
        differences = expected[classes] - (X + offset)
        np.testing.assert_allclose(
            session.run([loss, train_op], {labels: classes})[0], (differences**2).sum() / 6, 1e-4
        )
        for label in (0, 2):
            expected[label] -= 0.5 * differences[classes == label].sum(0) / (1 + (classes == label).sum())
        offset += 0.1 * differences.mean(0)
    np.testing.assert_allclose(session.run(centers), expected, atol=1e-5)
    assert tf.trainable_variables() == [shift]


def test_center_loss_refuses_one_hot_labels(graph):
    with pytest.raises(errors.InvalidValueError, match="argmax"):
        center_loss(X, np.eye(3, dtype=np.int32), 3)


@pytest.mark.parametrize("nesterov", [False, True])
def test_momentum_graph_takes_any_batch_and_length(graph, nesterov):
    def loss_fn(x):
        return tf.reduce_sum(x * variable("w", [0, 0, 0]))

    built = build_momentum_graph(loss_fn, {"x": (tf.float32, [None, None, 3])}, 0.1, 0.5, use_nesterov=nesterov)
    session = tf.Session()
    session.run(built.initializer)
    expected = velocity = 0
    for batch, length in [(2, 5), (1, 1), (7, 3)]:
        if batch == 7:
            session.run(built.optimizer_initializer)
            velocity = 0
        session.run(built.train_op, {built.inputs["x"]: np.ones((batch, length, 3))})
        velocity = 0.5 * velocity + batch * length
        expected -= 0.1 * (batch * length + 0.5 * velocity if nesterov else velocity)
    np.testing.assert_allclose(session.run(tf.trainable_variables()[0]), [expected] * 3, rtol=1e-6)
    assert session.run(built.global_step) == 3


def test_momentum_graph_refuses_a_bare_shape(graph):
    with pytest.raises(errors.InvalidValueError, match=r"\(dtype, shape\)"):
        build_momentum_graph(tf.reduce_sum, {"x": [None, None, 3]}, 0.1)
