"""The tuner's parts, within this process."""

import numpy as np
import pytest

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.session import tuned_session
from tf1compat._speed.tuning import agreement
from tf1compat._speed.tuning.cache import Cache, Record
from tf1compat._speed.tuning.choices import Choices
from tf1compat._speed.tuning.fingerprint import fingerprint
from tf1compat._speed.tuning.observation import Observation
from tf1compat._speed.tuning.replica import Replica, imported
from tf1compat._speed.tuning.watcher import Tuner

ROWS = np.random.RandomState(0).randn(40, 4, 3).astype("f")


def on_cpu():
    return tf.ConfigProto(device_count={"GPU": 0})


def observe(session, fetches, feeds=None, times=3):
    observation = Observation(session)
    return observation, [observation.run(tf.Session.run, session, fetches, feeds, None, None) for _ in range(times)]


def replica_of(observation, **choices):
    export = observation.export()
    return Replica(export, imported(tf.GraphDef.FromString(export.graph_def)), Choices(**choices)), export.variables()


@pytest.mark.parametrize("use_resource", [False, True])
def test_measuring_advances_nothing_of_the_users(tf1, use_resource):
    calls = []
    batch = tf1.data.make_one_shot_iterator(tf1.data.Dataset.from_tensor_slices(ROWS)).get_next()
    queue = tf1.FIFOQueue(50, tf.float32, shapes=[()])
    offset = tf1.py_func(lambda: calls.append(1) or np.float32(len(calls)), [], tf.float32) + queue.dequeue()
    weights = tf1.Variable(np.ones((3, 2), "f"), use_resource=use_resource)
    loss = tf1.reduce_mean(tf1.nn.dropout(tf1.matmul(batch, weights) + offset, 0.5, seed=1) ** 2)
    with tf1.control_dependencies([tf1.FIFOQueue(50, tf.float32).enqueue(loss)]):
        fetches = {"step": tf1.train.AdamOptimizer(0.1).minimize(loss), "loss": loss}
    setup = [tf1.global_variables_initializer(), queue.enqueue_many([np.arange(40, dtype="f")])]

    with tf.Session(config=on_cpu()) as session:
        session.run(setup)
        expected = [session.run(fetches) for _ in range(6)]
    calls.clear()
    with tf.Session(config=on_cpu()) as session:
        session.run(setup)
        observation, found = observe(session, fetches)
        replica, variables = replica_of(observation)
        assert not np.array_equal(replica.outcome(variables)[f"0 {weights.op.name}"], variables[weights.op.name])
        assert replica.time(0.01) > 0
        found += [session.run(fetches) for _ in range(3)]
    assert found == expected and len(calls) == 6
    assert {"inline": True} not in observation.changes_to_session(may_rewrite=True)


def test_what_cannot_be_captured_still_runs(tf1):
    weight = tf1.Variable(1.0)
    scale = tf1.cond(weight > 0, lambda: tf1.py_func(lambda: np.float32(2), [], tf.float32), lambda: 0.0)
    step = tf1.train.GradientDescentOptimizer(0.1).minimize(weight * tf1.stop_gradient(scale))
    with tf.Session(config=on_cpu()) as session:
        session.run(weight.initializer)
        observation, _ = observe(session, step)
        assert session.run(weight) == pytest.approx(0.4)
    assert not observation.steps() and "within a loop or a branch" in str(observation.refusal)


def test_rounding_passes_and_a_wrong_update_does_not(tf1):
    # Batch norm cancels the bias, which Adam therefore moves on rounding noise alone.
    weights, bias = tf1.Variable(ROWS[0].T + 100, name="weights"), tf1.Variable(ROWS[1, :, 0], name="bias")
    hidden = tf1.matmul(ROWS[2:].reshape(-1, 3), weights - 100) + bias
    mean, variance = tf1.nn.moments(hidden, [0])
    loss = tf1.reduce_mean(tf1.tanh((hidden - mean) * tf1.rsqrt(variance) + 1), name="loss")
    step = tf1.train.AdamOptimizer(0.1, epsilon=1e-12).minimize(loss)
    with tf.Session(config=on_cpu()) as session:
        session.run(tf1.global_variables_initializer())
        observation, _ = observe(session, [step, loss])
    replica, variables = replica_of(observation)
    expected, *noisy = [replica.outcome(variables)] + [
        replica.outcome(agreement.nudged(variables, n)) for n in range(3)
    ]
    allowed = agreement.allowances(variables, expected, noisy[:2])

    def verdict(changes):
        return agreement.first_difference({**noisy[2], **changes}, expected, allowed)

    assert verdict({}) is None
    assert (
        verdict({"0 weights": variables["weights"] + (expected["0 weights"] - variables["weights"]) * 0.9}) == "weights"
    )
    assert verdict({"0 loss:0": expected["0 loss:0"] * 1.01}) == "loss:0"
    assert verdict({"0 bias": expected["0 bias"] * np.nan}) == "bias"


def lstm_training(tf1, units=3, seed=1):
    tf1.set_random_seed(seed)
    x = tf1.placeholder(tf.float32, [None, 4, 3])
    outputs, _ = tf1.nn.dynamic_rnn(tf1.nn.rnn_cell.BasicLSTMCell(units), x * seed, dtype=tf.float32)
    loss = tf1.reduce_mean(tf1.square(tf1.nn.dropout(outputs, 0.5) - 1))
    return x, loss, tf1.train.MomentumOptimizer(0.1, 0.9).minimize(loss), tf1.global_variables_initializer()


def test_the_fingerprint_follows_the_work_not_the_values(tf1):
    def key(**options):
        with tf.Graph().as_default() as graph:
            lstm_training(tf1, **options)
        return fingerprint(graph.as_graph_def(), tf.ConfigProto())

    assert key() == key(seed=2) != key(units=4)


def tuned_session_class(cache, said, graph, choices, fetches):
    key = fingerprint(graph.as_graph_def(), on_cpu())
    cache.store([key], Record(choices, [[fetch.name for fetch in fetches]], trains=True, gain=1.5))
    tuned_session.track_sessions()
    return type("Tuned", (tf.Session,), {"run": Tuner(cache, [], Choices(), {}, said.append).wrap(tf.Session.run)})


def test_a_rewritten_session_trains_alike_grows_and_saves_the_users_graph(tf1, cache, said, tmp_path):
    x, loss, step, initializer = lstm_training(tf1)
    graph = tf1.get_default_graph()
    before = graph.as_graph_def()
    choices = Choices(inline=True, xla=True, fused_lstm=True)
    tuned = tuned_session_class(cache, said, graph, choices, [step, loss])(config=on_cpu())
    plain = tf.Session(config=on_cpu())
    losses = []
    for session in (tuned, plain):
        session.run(initializer)
        losses.append([session.run([step, loss], {x: ROWS})[1] for _ in range(5)])
    np.testing.assert_allclose(*losses, rtol=1e-5)
    assert graph.as_graph_def() == before and said[0].startswith("cached choice") and len(said) == 1

    metadata = tf.RunMetadata()
    tuned.run(loss, {x: ROWS[:2]}, tf.RunOptions(output_partition_graphs=True), metadata)
    assert "BlockLSTM" in {node.op for part in metadata.partition_graphs for node in part.node}

    saver = tf1.train.Saver()
    with tf1.control_dependencies([initializer.control_inputs[0].inputs[0].op]):
        later = tf1.map_fn(tf1.square, tf1.data.make_one_shot_iterator(tf1.data.Dataset.range(9).batch(2)).get_next())
    assert [tuned.make_callable(later)().tolist(), tuned.run(later).tolist()] == [[0, 1], [4, 9]]
    path = saver.save(tuned, str(tmp_path / "model"))
    saver.restore(plain, path)
    for found, expected in zip(plain.run(tf1.global_variables()), tuned.run(tf1.global_variables())):
        np.testing.assert_array_equal(found, expected)
    assert b"BlockLSTM" not in (tmp_path / "model.meta").read_bytes()

    with tf1.name_scope("scope/"):
        tuned.run(tf1.constant(1))
    with pytest.raises(errors.UnsupportedError, match="without --tune"):
        tuned.run(tf1.constant(2, name="scope"))


def test_a_session_that_already_holds_state_keeps_it(tf1, cache, said):
    x, loss, step, initializer = lstm_training(tf1)
    kind = tuned_session_class(cache, said, tf1.get_default_graph(), Choices(fused_lstm=True), [step])
    with kind(config=on_cpu()) as session:
        session.make_callable(initializer)()
        assert 0 < session.run(loss, {x: ROWS}) < 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:40]),
        lambda path: path.write_bytes(b"\xff\xfe\x00"),
        lambda path: path.write_text("[]"),
        lambda path: path.write_text("[" * 100000),
        lambda path: path.write_text(path.read_text().replace("false", "true")),
        lambda path: (path.unlink(), path.mkdir()),
    ],
)
def test_a_damaged_cache_is_rebuilt(cache, said, tmp_path, damage):
    record = Record(Choices(onednn=True), [["step"]], True, 2.0)
    cache.store(["key"], record)
    damage(*tmp_path.rglob("*.json"))
    assert cache.load("key") is None and "damaged" in said[0]
    assert cache.store(["key"], record) and cache.load("key") == record
    assert Cache("another machine", said.append).load("key") is None and len(said) == 1


def test_a_cache_that_cannot_be_written_is_named(cache, said, tmp_path):
    (tmp_path / "tf1compat").write_text("in the way")
    assert not cache.store(["key"], Record(Choices(), [], True, 1.0)) and "XDG_CACHE_HOME" in said[0]
