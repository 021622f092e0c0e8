import numpy as np
import pytest
import tensorflow

from tests.train.support import OPTIMIZERS, AveragingOptimizer, keras, started, tf
from tf1compat import build_train_op, errors, optimizer_initializer, optimizer_variables, resizable

MOMENTUM = {
    "tf.train": lambda: tf.train.MomentumOptimizer(0.25, 0.5),
    "keras": lambda: keras.optimizers.SGD(0.25, momentum=0.5),
}


def rows(count):
    return np.arange(count * 3, dtype=np.float32).reshape(count, 3) / 10 + 1


def open_variable(kind="resource", count=4):
    if kind == "ref":
        return tf.Variable(rows(count), validate_shape=False, use_resource=False, name="w")
    return tf.Variable(rows(count), shape=[None, 3], use_resource=True, name="w")


def expected_after_growing(on_resize):
    """From two steps on 4 rows and one on 6, with a gradient of one everywhere."""
    velocity = np.ones((6, 3))
    velocity[:4] += 0.75 if on_resize == "keep" else 0
    return rows(6) - 0.25 * velocity


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_build_train_op_starts_slots_afresh_after_a_resize(variables, name):
    sparse = name not in ("Adadelta", "RMSProp")
    weight, fixed = open_variable(variables), tf.get_variable("fixed", initializer=rows(2))
    losses = [tf.reduce_sum(tf.square(tf.gather(v, [0, 1, 1]) if sparse else v)) for v in (weight, fixed)]
    opt = OPTIMIZERS[name]()
    train_op = build_train_op(sum(losses), opt)
    shrink = tf.assign(weight, rows(2), validate_shape=False)
    rewind = [tf.assign(fixed, rows(2)), optimizer_initializer(opt, [fixed])]
    session = started()
    for fetches in (train_op, [shrink, rewind], train_op, train_op):
        session.run(fetches)
    np.testing.assert_allclose(*session.run([weight, fixed]), rtol=1e-6)
    assert not np.allclose(session.run(weight), rows(2))


@pytest.mark.parametrize("on_resize", ["reset", "keep"])
@pytest.mark.parametrize("family, kind", [("tf.train", "ref"), ("tf.train", "resource"), ("keras", "resource")])
def test_in_a_session_with_a_checkpoint(graph, tmp_path, family, kind, on_resize):
    weight = open_variable(kind)
    step = resizable(MOMENTUM[family](), on_resize).apply_gradients([(tf.ones_like(weight), weight)])
    grow, saver = tf.assign(weight, rows(6), validate_shape=False), tf.train.Saver()
    session = started()
    for fetch in (step, step, grow, step):
        session.run(fetch)
    np.testing.assert_allclose(session.run(weight), expected_after_growing(on_resize), rtol=1e-6)

    restored = tf.Session()
    saver.restore(restored, saver.save(session, str(tmp_path / "model"), write_meta_graph=False))
    session.run(step), restored.run(step)
    np.testing.assert_equal(restored.run(weight), session.run(weight))


@pytest.mark.parametrize("on_resize", ["reset", "keep"])
@pytest.mark.parametrize("compiled", [False, True], ids=["eager", "function"])
@pytest.mark.parametrize("family", MOMENTUM)
def test_eagerly_with_a_checkpoint(eager, tmp_path, family, compiled, on_resize):
    def make():
        weight, opt = open_variable(), resizable(MOMENTUM[family](), on_resize)

        def step():
            opt.apply_gradients([(tf.ones_like(weight), weight)])

        checkpoint = tensorflow.train.Checkpoint(weight=weight, opt=opt)
        return weight, tf.function(step, autograph=False) if compiled else step, checkpoint

    weight, step, checkpoint = make()
    step(), step(), weight.assign(rows(6)), step()
    np.testing.assert_allclose(weight.numpy(), expected_after_growing(on_resize), rtol=1e-6)

    restored_weight, restored_step, restored = make()
    restored.restore(checkpoint.save(str(tmp_path / "model"))).expect_partial()
    step(), restored_step()
    np.testing.assert_equal(restored_weight.numpy(), weight.numpy())


def test_assigned_inside_a_tape(eager):
    weight = tensorflow.Variable(np.ones((32, 3), np.float32), shape=[None, 3])
    opt = resizable(keras.optimizers.SGD(0.01, momentum=0.9))
    for _ in range(2):
        with tf.GradientTape() as tape:
            weight.assign(np.ones((20, 3), np.float32))
            loss = tf.reduce_sum(weight * weight)
        opt.apply_gradients(zip(tape.gradient(loss, [weight]), [weight]))
    np.testing.assert_allclose(weight.numpy(), np.full((20, 3), 1 - 0.02 * 1.9), rtol=1e-6)


@pytest.mark.parametrize("name", ["Adam", "Adagrad", "RMSprop", "Nadam", "Ftrl", "Adafactor", "tf.train"])
def test_a_constant_shape_gives_the_wrapped_numbers_and_names(eager, tmp_path, name):
    make = OPTIMIZERS["Adam"] if name == "tf.train" else getattr(keras.optimizers, name, None)
    if make is None:
        pytest.skip("not in this Keras")

    def train(opt, weight):
        for _ in range(3):
            opt.apply_gradients([(weight * 2, weight)])
        path = tensorflow.train.Checkpoint(weight=weight, opt=opt).save(str(tmp_path / "model"))
        return weight.numpy(), tf.train.list_variables(path)

    plain = train(make(), tf.Variable(rows(4), use_resource=True, name="w"))
    ours = train(resizable(make()), open_variable())
    np.testing.assert_allclose(ours[0], plain[0], rtol=1e-6)
    assert ours[1] == plain[1]


def test_slot_names_in_a_graph():
    def names(shape):
        with tf.Graph().as_default():
            build_train_op(tf.reduce_sum(tf.Variable(rows(2), shape=shape, use_resource=True)), OPTIMIZERS["Adam"]())
            return sorted(each.name for each in tf.global_variables())

    assert names([None, 3]) == names([2, 3])


def test_kept_adagrad_rows_and_fresh_ones(graph, variables):
    weight, opt = open_variable(variables, 2), resizable(OPTIMIZERS["Adagrad"](), "keep")
    train_op = build_train_op(tf.reduce_sum(tf.gather(weight, [0])), opt)
    session = started()
    for fetch in (train_op, tf.assign(weight, rows(3), validate_shape=False), train_op):
        session.run(fetch)
    np.testing.assert_allclose(session.run(opt.get_slot(weight, "accumulator"))[:, 0], [2.3, 0.3, 0.3], rtol=1e-6)


def test_a_wrapper_s_own_state_is_resized_and_reset(graph, variables):
    start = tf.placeholder(tf.float32, [None, 3])
    weight = tf.get_variable("w", initializer=start, validate_shape=False)
    opt = AveragingOptimizer(tf.train.MomentumOptimizer(1.0, 0.5))
    train_op, reset = build_train_op(tf.reduce_sum(weight), opt), optimizer_initializer(opt)
    session = started({start: rows(4)})
    for fetch in (train_op, tf.assign(weight, rows(2), validate_shape=False), train_op):
        session.run(fetch)
    np.testing.assert_allclose(session.run(opt.averages.average(weight)), rows(2) - 0.5, rtol=1e-6)
    session.run(reset)
    np.testing.assert_allclose(session.run(optimizer_variables(opt)), [rows(2) - 1, 0 * rows(2)], atol=1e-6)


def test_a_ref_variable_with_a_partial_shape(graph):
    weight = tf.Variable(rows(4), shape=[None, 3], use_resource=False)
    train_op = build_train_op(tf.reduce_sum(weight), MOMENTUM["tf.train"]())
    session = started()
    for fetch in (train_op, tf.assign(weight, rows(6), validate_shape=False), train_op):
        session.run(fetch)
    np.testing.assert_allclose(session.run(weight), expected_after_growing("reset"), rtol=1e-6)


def test_bad_input():
    with pytest.raises(errors.InvalidValueError, match='"reset" or "keep"'):
        resizable(MOMENTUM["tf.train"](), "grow")
    with pytest.raises(errors.InvalidTypeError, match="not an instance"):
        resizable(keras.optimizers.SGD)
