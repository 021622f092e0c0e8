"""The tuner's decisions for a session with a GPU. The CPU plays the card, so cuDNN's kernel fails here."""

import json
import os

import numpy as np
import pytest

from tests.speed import cudnn_stand_in
from tests.speed.test_tuning import ROWS, lstm_training, observe, on_cpu
from tests.support import RELEASE, quick_environment
from tf1compat._backend import gpus, tf
from tf1compat._backend.session import hook, tuned_session
from tf1compat._cli import tune
from tf1compat._redirect import settings
from tf1compat._speed.tuning import rewriting, search, worker
from tf1compat._speed.tuning.cache import Cache, Record, xla_flags
from tf1compat._speed.tuning.choices import GPU_GROWTH, XLA_FLAGS, Choices
from tf1compat._speed.tuning.device import device_of
from tf1compat._speed.tuning.fingerprint import fingerprint
from tf1compat._speed.tuning.replica import imported
from tf1compat._speed.tuning.watcher import Tuner

pytestmark = pytest.mark.skipif(not gpus.IS_SUPPORTED, reason="no GPU is tuned on this release")


@pytest.fixture
def card(monkeypatch):
    """What the machine says of its one GPU."""
    facts = {"description": ["H200"], "uses_tf32": False}
    for name in facts:
        monkeypatch.setattr(gpus, name, lambda name=name: facts[name])
    monkeypatch.setattr(gpus, "count_in", lambda session: 1)
    monkeypatch.setattr(gpus, "memory_taken_by", lambda work, count: work() or 0)
    return facts


def observed(fetches, feeds=None, config=None):
    with tf.Session(config=config or on_cpu()) as session:
        session.run("init")
        return observe(session, fetches, feeds)[0]


def test_what_is_tried_on_a_gpu(tf1, card):
    x, _, step, _ = lstm_training(tf1)
    observation = observed(step, {x: ROWS})
    assert observation.changes_to_process({}, Choices()) == []
    assert observation.changes_to_session(True)[-2:] == [{"cudnn": True}, {"gpu_xla": True}]
    assert observation.changes_to_session(True, users_xla_flags=True)[-1] == {"cudnn": True}


@pytest.mark.parametrize("declared, is_tried", [([None, 3], True), ([None, None], False)])
def test_xla_is_not_tried_on_a_pipeline_whose_shapes_may_change(tf1, card, declared, is_tried):
    batch = tf1.py_func(lambda: ROWS[0], [], tf.float32)
    batch.set_shape(declared)
    step = tf1.train.GradientDescentOptimizer(0.1).minimize(tf1.reduce_sum(batch) * tf1.Variable(1.0))
    tf1.global_variables_initializer()
    assert ({"gpu_xla": True} in observed(step).changes_to_session(True)) == is_tried


def test_each_card_and_precision_has_a_key_of_its_own(tf1, card, monkeypatch):
    with tf.Session() as session:
        keys = [device_of(session).key, device_of(session).key]
        for change in ({"description": ["A100"]}, {"uses_tf32": True}):
            card.update(change)
            keys.append(device_of(session).key)
        monkeypatch.setattr(gpus, "count_in", lambda session: 0)
        assert keys[0] == keys[1] and len(set(keys)) == 3 and device_of(session).key == ""


def test_the_key_ignores_the_order_in_which_keras_asks_for_its_variables(tf1):
    def key(order, device):
        with tf1.Graph().as_default() as graph:
            for variable in [tf1.Variable(1.0, use_resource=True) for _ in range(2)][::order]:
                tf1.is_variable_initialized(variable)
        return fingerprint(graph.as_graph_def(), on_cpu(), device)

    assert key(1, "one card") == key(-1, "one card") != key(1, "another")


@pytest.mark.parametrize("use_resource", [False, True])
def test_xla_compiles_the_step_but_no_lookup_and_no_draw(tf1, use_resource):
    with tf1.variable_scope("model", use_resource=use_resource, initializer=tf1.glorot_uniform_initializer(1)):
        ids = tf1.placeholder(tf.int32, [4])
        hidden = tf1.nn.dropout(tf1.gather(tf1.get_variable("table", [5, 3]) * 2, ids), 0.5, seed=1)
        loss = tf1.reduce_mean(tf1.tanh(tf1.layers.dense(hidden, 2) + 1))
    names = [loss.name, tf1.train.AdamOptimizer(0.1).minimize(loss).name]
    tf1.global_variables_initializer()
    config = on_cpu()
    if not hasattr(config.graph_options.optimizer_options, "cpu_global_jit"):
        pytest.skip("this release cannot compile all of a graph for the CPU")

    def train(choices):
        config.graph_options.optimizer_options.cpu_global_jit = choices.gpu_xla
        graph = imported(rewriting.rewritten(tf1.get_default_graph(), choices, [names]))
        with tf.Session(graph=graph, config=rewriting.configured(config, choices)) as session:
            session.run("init")
            losses = [session.run(names, {ids.name: [0, 1, 2, 4]})[0] for _ in range(3)]
            trace, metadata = tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), tf.RunMetadata()
            session.run(names, {ids.name: [0, 1, 2, 4]}, trace, metadata)
            with pytest.raises(tf.errors.InvalidArgumentError, match="is not in"):
                session.run(names, {ids.name: [0, 1, 2, 5]})
        return losses, " ".join(
            node.timeline_label for each in metadata.step_stats.dev_stats for node in each.node_stats
        )

    (expected, plain), (found, ran) = train(Choices()), train(Choices(gpu_xla=True))
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    assert "_XlaRun(" in ran and "TanhGrad(" in plain and "TanhGrad(" not in ran and "RandomUniform(" in ran
    assert ("ApplyAdam(" in ran) != use_resource


@pytest.fixture
def benches(monkeypatch, tmp_path):
    """Has the search ask workers within this process, which see the card. Lists their environments."""
    environments = []

    class Here(search.Workers):
        def start(self, choices):
            if not self._processes:
                environments.append(self._environment)
                monkeypatch.chdir(self._folder)
                self._processes[choices] = worker._Bench()
            return next(iter(self._processes.values()))

        def _ask(self, bench, method, *arguments):
            try:
                return getattr(bench, method)(*arguments)
            except tf.errors.OpError as error:
                raise search.Untunable(error.message) from None

        def keep_only(self, *kept):
            pass

        def close(self):
            self._processes.clear()
            os.chdir(tmp_path)

    monkeypatch.setattr(search, "Workers", Here)
    monkeypatch.setattr(worker, "allow_tf32", lambda is_allowed: environments.append(is_allowed))
    return environments


def test_a_kernel_that_fails_its_trial_is_dropped(tf1, card, benches, monkeypatch):
    x, _, step, _ = lstm_training(tf1)
    card["uses_tf32"] = True
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    finding = search.search(observed(step, {x: ROWS}).export(), Choices(), [{"cudnn": True}], {GPU_GROWTH: "false"})
    assert finding.choices == Choices() and "dropped cuDNN" in finding.notes[0] and "CudnnRNN" in finding.notes[0]
    in_float32, *precisions, trials, precision = benches
    assert in_float32["NVIDIA_TF32_OVERRIDE"] == "0" and precisions == [True, False] and precision is True
    assert (trials[GPU_GROWTH], trials["CUDA_VISIBLE_DEVICES"]) == ("true", "3")
    assert ("persistent_cache" in trials[XLA_FLAGS]) == (RELEASE >= (2, 15))


def small_step(tf1):
    step = tf1.train.GradientDescentOptimizer(0.1).minimize(tf1.square(tf1.Variable(1.0)))
    tf1.global_variables_initializer()
    return step


def test_a_change_that_takes_too_much_memory_is_dropped(tf1, card, benches, monkeypatch):
    taken = iter([1000 << 20, 1400 << 20])
    monkeypatch.setattr(gpus, "memory_taken_by", lambda work, count: next(taken))
    finding = search.search(observed(small_step(tf1)).export(), Choices(), [{"gpu_xla": True}], {})
    assert finding.choices == Choices() and "takes 1400 MiB" in finding.notes[0]


def test_xla_is_checked_again_in_a_new_process_before_it_is_kept(tf1, card, benches, monkeypatch):
    monkeypatch.setattr(search, "_duel", lambda *_: [2.0])
    export = observed(small_step(tf1)).export()
    assert search.search(export, Choices(), [{"gpu_xla": True}], {}).choices == Choices(gpu_xla=True)
    verdicts, check = iter([None, "loss:0"]), worker._Bench.first_difference
    monkeypatch.setattr(worker._Bench, "first_difference", lambda *arguments: check(*arguments) or next(verdicts))
    assert search.search(export, Choices(), [{"gpu_xla": True}], {}).choices == Choices()


@pytest.mark.process
def test_a_trial_that_cannot_get_at_the_card_chooses_nothing(tf1, card):
    with pytest.raises(search.Untunable, match="cannot get at the script's GPUs"):
        search.search(observed(small_step(tf1)).export(), Choices(), [{"gpu_xla": True}], quick_environment())


def session_with_cached(cache, said, choices, fetches):
    """And the key of its choice."""
    with tf.Session(config=on_cpu()) as session:
        device = device_of(session).key
    key = fingerprint(session.graph.as_graph_def(), on_cpu(), device)
    cache.store([key], Record(choices, [[fetch.name for fetch in fetches]], True, 2.0, device))
    tuned_session.track_sessions()
    kind = type("Tuned", (tf.Session,), {"run": Tuner(cache, [], Choices(), {}, said.append).wrap(tf.Session.run)})
    return kind(config=on_cpu()), key


def failing_after_the_updates(graph, choices, steps):
    graph_def = graph.as_graph_def()
    (node,) = (node for node in graph_def.node if node.name == steps[0][0])
    updates, node.input[:] = list(node.input), ["^tf1compat_fused_0"]
    graph_def.node.add(name="nan", op="Const", input=updates).attr["dtype"].type = tf.float32.as_datatype_enum
    graph_def.node[-1].attr["value"].tensor.CopyFrom(tf.make_tensor_proto(np.nan, tf.float32))
    graph_def.node.add(name="tf1compat_fused_0", op="CheckNumerics", input=["nan"]).attr["message"].s = b"fault"
    graph_def.node[-1].attr["T"].type = tf.float32.as_datatype_enum
    return graph_def


@pytest.mark.parametrize("use_resource", [False, True])
def test_the_plain_graph_repeats_a_step_that_failed_half_done(tf1, card, cache, said, monkeypatch, use_resource):
    weight = tf1.Variable(1.0, use_resource=use_resource)
    step = tf1.train.MomentumOptimizer(0.1, 0.5).minimize(tf1.square(weight))
    initializer = tf1.global_variables_initializer()
    tf1.train.Saver()
    monkeypatch.setattr(rewriting, "rewritten", failing_after_the_updates)
    session, key = session_with_cached(cache, said, Choices(cudnn=True), [step])
    session.run(initializer)
    for _ in range(2):
        session.run(step)
    assert session.run(weight) == pytest.approx(1 - 0.1 * 2 - 0.1 * (0.5 * 2 + 1.6))
    assert "the plain graph takes over" in said[-1] and cache.load(key).choices == Choices()


def test_a_step_that_used_up_a_batch_is_not_repeated(tf1, card, cache, said, monkeypatch):
    batch = tf1.data.make_one_shot_iterator(tf1.data.Dataset.from_tensor_slices([1.0, 2.0])).get_next()
    step = tf1.train.GradientDescentOptimizer(0.1).minimize(batch * tf1.Variable(1.0))
    initializer, own_fault = tf1.global_variables_initializer(), tf1.check_numerics(np.nan, "the script's")
    monkeypatch.setattr(rewriting, "rewritten", failing_after_the_updates)
    session, key = session_with_cached(cache, said, Choices(cudnn=True), [step])
    session.run(initializer)
    for fetch, choices in ((own_fault, Choices(cudnn=True)), (step, Choices())):
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(fetch)
        assert cache.load(key).choices == choices
    assert "run the script again" in said[-1]


def test_a_cached_kernel_that_this_machine_lacks_gives_way(tf1, card, cache, said):
    x, loss, step, initializer = lstm_training(tf1)
    tuned, _ = session_with_cached(cache, said, Choices(cudnn=True), [step, loss])
    losses = []
    for session in (tuned, tf.Session(config=on_cpu())):
        session.run(initializer)
        losses.append([session.run([step, loss], {x: ROWS})[1] for _ in range(3)])
    assert losses[0] == losses[1] and "runs untuned" in said[-1]


def test_a_state_that_is_fed_midway_is_not_ignored(tf1, card, cache, said, monkeypatch):
    cell, steps = tf1.nn.rnn_cell.BasicLSTMCell(2), tf1.unstack(tf1.constant(ROWS[:4]))
    _, encoded = tf1.nn.static_rnn(cell, steps[:2], dtype=tf.float32)
    last = tf1.nn.static_rnn(cell, steps[2:], encoded)[0][-1]
    from_zero = tf1.nn.static_rnn(cell, steps[2:], dtype=tf.float32)[0][-1]
    initializer, rewritten, stand_ins = tf1.global_variables_initializer(), rewriting.rewritten, []

    def with_stand_in(*arguments):
        stand_ins.append(cudnn_stand_in.runnable(rewritten(*arguments)))
        return stand_ins[0].as_graph_def()

    monkeypatch.setattr(rewriting, "rewritten", with_stand_in)
    session, _ = session_with_cached(cache, said, Choices(cudnn=True), [last])
    session.run(initializer)
    fused, expected = session.run([last, from_zero])
    np.testing.assert_allclose(session.run(last, dict.fromkeys(encoded, np.zeros((4, 2)))), expected, rtol=1e-5)
    assert "the plain graph takes over" in said[-1]
    np.testing.assert_allclose(session.run(last), fused, rtol=1e-4)


def test_ops_that_come_after_the_trial_are_not_compiled(tf1, card, cache, said):
    session, _ = session_with_cached(cache, said, Choices(gpu_xla=True), [small_step(tf1)])
    session.run("init")
    ids, metadata = tf1.placeholder(tf.int32, [1]), tf.RunMetadata()
    later = tf1.gather([1.0, 2.0], ids, name="later")
    session.run(later, {ids: [1]}, tf.RunOptions(output_partition_graphs=True), metadata)
    (node,) = (node for node in metadata.partition_graphs[0].node if node.name == "later")
    assert "_XlaCompile" in node.attr and not node.attr["_XlaCompile"].b


def test_a_step_that_keras_set_up_in_advance_is_captured(tf1, card):
    x, loss, step, initializer = lstm_training(tf1)
    calls = []
    with tf.Session(config=on_cpu()) as session:
        session.run(initializer)
        observation, _ = observe(session, initializer, times=0)
        for _ in range(3):
            fetches = hook.Fixed([loss.name, step.name])
            observation.run(lambda *_: calls.append(1), session, fetches, {x.name: ROWS}, None, None)
    assert len(calls) == 3 and observation.changes_to_session(True) == [{"cudnn": True}, {"gpu_xla": True}]


def test_the_launcher_leaves_room_on_the_card_and_finds_its_compiled_code(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path / "a cache")})
    ((_, cold),) = tune.prepare(["train.py"], settings.Settings()).plugins
    assert os.environ[GPU_GROWTH] == "true" and XLA_FLAGS not in os.environ
    Cache(cold["machine"], pytest.fail).store(cold["keys"], Record(Choices(gpu_xla=True), [], True, 2.0, "card"))
    ((_, warm),) = tune.prepare(["train.py"], settings.Settings()).plugins
    assert os.environ[XLA_FLAGS] == xla_flags(tf.__version__, "card") and warm["added"] == [XLA_FLAGS]
    assert json.dumps(str(tmp_path / "a cache/tf1compat/xla/card/2.22.0")) in xla_flags("2.22.0", "card")
    assert xla_flags("2.11.1", "card") == xla_flags("of an unknown release", "card") == ""


def test_a_choice_for_the_cpu_is_written_as_before(cache, tmp_path):
    cache.store(["key"], Record(Choices(threads=2), [], True, 1.5))
    record = json.loads(next(tmp_path.rglob("*.json")).read_text())["record"]
    assert list(record) == ["choices", "steps", "trains", "gain"] and list(record["choices"])[-1] == "fused_lstm"
