"""The fast `run` beside the real one, in twin sessions on one graph."""

import collections
import gc
import inspect
import threading
import tracemalloc
import types
import weakref

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tensorflow.python.client import session as sessions

from tf1compat._backend import tf
from tf1compat._speed import fast_run

Pair = collections.namedtuple("Pair", "first second")
real_run = inspect.unwrap(sessions.BaseSession.run)


class RealSession(tf.Session):
    run = real_run


class FastSession(tf.Session):
    fallbacks = 0

    def _counted_run(self, *arguments):
        self.fallbacks += 1
        return real_run(self, *arguments)

    run = fast_run.accelerate(_counted_run)


@pytest.fixture(autouse=True)
def graph():
    with tf.Graph().as_default() as graph:
        yield graph


def described(value):
    """Equal for two results only if types, order, shapes and bits are."""
    if isinstance(value, dict):
        return type(value), [(repr(key), described(item)) for key, item in value.items()]
    if isinstance(value, (list, tuple)):
        return type(value), [described(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        content = value.tolist() if value.dtype == object else value.tobytes()
        return type(value), value.dtype, value.shape, value.flags.writeable, content
    return type(value), value


def scribble(result):
    for array in tf.nest.flatten(result):
        if isinstance(array, np.ndarray):
            array += 1


def outcome(session, *arguments, **options):
    try:
        return described(session.run(*arguments, **options))
    except Exception as error:
        return type(error), str(error), getattr(error, "op", None)


class Twins:
    def __init__(self, graph=None, config=None):
        self.real, self.fast = RealSession(graph=graph, config=config), FastSession(graph=graph, config=config)

    def agree(self, *arguments, times=3, **options):
        for _ in range(times):
            expected = outcome(self.real, *arguments, **options)
            assert outcome(self.fast, *arguments, **options) == expected
        return expected

    def keep(self, calls, times):
        """Makes the calls in turn, writes into every third result, and compares only when all are made."""
        kept = {self.real: [], self.fast: []}
        for turn in range(times):
            for arguments in calls:
                for session, results in kept.items():
                    results.append(session.run(*arguments))
                    if turn % 3 == 0:
                        scribble(results[-1])
        assert described(kept[self.fast]) == described(kept[self.real])
        return kept[self.fast]


@pytest.fixture(scope="module")
def model():
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [None, 2], name="x")
        count = tf.placeholder_with_default(3, [], name="count")
        anything = tf.placeholder_with_default(np.float64(1), None)
        word = tf.placeholder_with_default("a", None)
        flag = tf.placeholder_with_default(False, [])
        sparse = tf.sparse_placeholder(tf.float32)
        weights = tf.Variable([[1.0], [2.0]], use_resource=False)
        scale = tf.Variable(0.3, use_resource=True)
        total = tf.Variable(0.0)
        y = tf.multiply(tf.matmul(x, weights), scale, name="y")
        leaves = [y, "y:0", "y", y.op, x, weights, scale, count * 2, anything + 1, tf.identity(word), ~flag]
        leaves += [tf.random_normal([2], seed=1) * tf.reduce_sum(y), tf.assign_add(total, tf.reduce_sum(y))]
        leaves += [tf.SparseTensor([[0]], tf.reshape(count, [1]), [2]), tf.IndexedSlices(y, tf.constant([0]))]

        leaves += [tf.sparse_reduce_sum(sparse)]
        twins = Twins(graph)
        twins.agree(tf.global_variables_initializer(), times=1)
    return types.SimpleNamespace(**locals())


def nests_of(leaves):
    def containers(items):
        pairs = st.lists(st.tuples(st.sampled_from(["b", "a", 1, True, 1.0]), items), max_size=3)
        return st.one_of(
            st.lists(items, max_size=3),
            st.lists(items, max_size=3).map(tuple),
            st.builds(Pair, items, items),
            pairs.map(dict),
            pairs.map(collections.OrderedDict),
            pairs.map(lambda found: collections.defaultdict(list, found)),
        )

    return st.recursive(st.sampled_from(range(len(leaves))).map(leaves.__getitem__), containers, max_leaves=5)


ROWS = np.random.RandomState(0).randn(4, 2)
MATRICES = [ROWS, ROWS.astype("f"), ROWS.astype(">f4"), ROWS[::-2], np.asfortranarray(ROWS), ROWS.tolist(), ROWS[:0]]
MATRICES += [[(1, 2)], list(ROWS), ROWS > 0, np.ma.masked_less(ROWS, 0), ROWS * 1e-42, ROWS.astype(object)]
ODD = [7, 2**40, 2**70, [2**40], 2**24 + 1, -1, 0.1, 1e300, True, None, "5", b"\xff\x00", "é", ["a", "bc"], np.int64(4)]
ODD += [np.float32(2), np.array(2.5), np.array(["1"]), ROWS.T, [[1], [2, 3]], range(2), {}, 1j]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=120, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_any_call_gives_what_the_real_run_gives(model, data):
    fetches = data.draw(nests_of(model.leaves))
    x = data.draw(st.sampled_from([model.x, "x:0"]))
    others = [model.count, "count:0", model.anything, model.word, model.flag, (model.anything, model.count)]
    other = data.draw(st.sampled_from(others))
    sparse = data.draw(
        st.sampled_from([tf.SparseTensorValue([[0]], [1.5], [3]), (np.eye(2, dtype=int), ROWS[0], [2, 2])])
    )
    good = "b" if other is model.word else (1, 2) if isinstance(other, tuple) else 1
    feeds = data.draw(st.sampled_from([dict, collections.OrderedDict]))({x: ROWS, model.sparse: sparse, other: good})
    model.twins.agree(fetches, feeds)
    for key, values in ((x, MATRICES), (other, ODD), (x, ODD + [model.y])):
        for value in data.draw(st.lists(st.sampled_from(values), min_size=2, max_size=4)):
            model.twins.agree(fetches, {**feeds, key: value}, times=1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "uint8", "int64", "bool", "complex64", "string"])
def test_every_value_is_converted_alike(dtype):
    x = tf.placeholder(dtype)
    y, twins = tf.identity(x), Twins()
    twins.agree(y, {x: np.array(b"a" if dtype == "string" else 1)})
    for value in MATRICES + ODD:
        twins.agree(y, {x: value}, times=1)


def test_ordinary_calls_leave_the_real_run_after_two(model):
    session = FastSession(graph=model.graph)
    feeds = {model.x: ROWS}
    calls = [
        lambda: session.run(model.y.op.inputs[1].op.inputs[0].op),
        lambda: session.run([model.y, model.weights, model.scale], feeds),
        lambda: session.run(fetches={"a": Pair(model.y, [model.y.op])}, feed_dict={model.x: ROWS.tolist()}),
        lambda: session.run("".join("y:0"), {"".join("x:0"): ROWS}),
        lambda: session.run(model.leaves[7], {(model.count, model.flag): (1, True)}),
        lambda: session.run(model.leaves[-1], {model.sparse: ([[0]], [1.0], [1])}),
        lambda: session.run(model.leaves[-3]),
        lambda: session.run(model.y, feeds, tf.RunOptions(), tf.RunMetadata()),
    ]
    session.run([model.weights.initializer, model.scale.initializer])
    for call in calls:
        session.fallbacks = 0
        for _ in range(5):
            call()
        assert session.fallbacks == 2


def test_refused_calls_are_refused_alike(model):
    model.twins.agree([model.y], {model.x: ROWS})
    for fetches in (None, [model.y, None], "missing:0", 3, tf.constant(1), {model.y}, [], ROWS):
        model.twins.agree(fetches, {model.x: ROWS})
    for feeds in (None, {}, [1], ROWS, {"x": ROWS}, {model.x: ROWS, "x:0": ROWS * 2}, {(model.x, model.x): (1, 2)}):
        model.twins.agree([model.y], feeds)


def test_training_with_dropout_and_a_random_function_is_identical():
    x = tf.placeholder(tf.float32, [None, 2])
    weights = tf.Variable(ROWS.T.astype("f"))
    noise = tf.function(lambda: tf.random_normal([], seed=2), autograph=False)()
    loss = tf.reduce_mean(tf.nn.dropout(tf.matmul(x, weights), rate=0.5, seed=1) ** 2) + noise
    step, twins = tf.train.AdamOptimizer(0.1).minimize(loss), Twins()
    twins.agree(tf.global_variables_initializer(), times=1)
    twins.agree([step, loss], {x: ROWS}, times=20)
    twins.agree([loss, step], {x: ROWS})
    twins.agree(tf.global_variables())


@pytest.mark.parametrize("use_resource", [False, True], ids=["ref", "resource"])
def test_results_stay_the_scripts_own_over_a_long_run(use_resource):
    x, table = tf.placeholder(tf.float32, [2]), tf.constant([1.0, 1.0])
    weights, frozen = (tf.Variable([0.0, 0.0], use_resource=use_resource) for _ in range(2))
    step = tf.train.GradientDescentOptimizer(1.0).minimize(-tf.reduce_sum(weights * x * table))
    fed, twins = np.ones(2, "f"), Twins()
    twins.agree(tf.global_variables_initializer(), times=1)
    untouched = {"frozen": frozen, "table": table, "row": frozen[:1], "x": x * 1}
    kept = twins.keep([(step, {x: fed}), (weights,), (untouched, {x: fed})], times=600)
    assert [history[0] for history in kept[1::3]] == [turn + 1 + (turn % 3 == 0) for turn in range(600)]
    assert [value.tolist() for value in twins.fast.run([frozen, table])] + [fed.tolist()] == [[0, 0], [1, 1], [1, 1]]


def test_a_long_run_never_has_its_graph_optimized_again(monkeypatch):
    """A callable would be: it has a plan of its own, with its own copy of each constant."""
    total, session, made = tf.reduce_sum(tf.constant(ROWS)), FastSession(), []
    monkeypatch.setattr(sessions.BaseSession._Callable, "__init__", lambda *arguments: made.append(arguments))
    assert len({session.run(total) for _ in range(600)}) == 1
    assert (made, session.fallbacks) == ([], 2)


def test_the_end_of_data_names_its_op():
    iterator = tf.data.make_initializable_iterator(tf.data.Dataset.range(4))
    element, twins = iterator.get_next(), Twins()
    for _ in range(2):
        twins.agree(iterator.initializer, times=1)
        kind, _, op = twins.agree(element, times=5)
        assert (kind, op) == (tf.errors.OutOfRangeError, element.op)


@pytest.mark.parametrize("where", ["session", "call"])
def test_timeouts(where):
    queue = tf.FIFOQueue(5, tf.int32, shapes=[()])
    fill, take = queue.enqueue_many([[1, 2, 3]]), queue.dequeue()
    session = FastSession(config=tf.ConfigProto(operation_timeout_in_ms=300 * (where == "session")))
    options = tf.RunOptions(timeout_in_ms=300) if where == "call" else None
    session.run(fill)
    assert [session.run(take) for _ in range(3)] == [1, 2, 3]
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run(take, options=options)
    assert session.fallbacks == 3


def test_metadata_is_filled_and_replaced():
    x = tf.placeholder(tf.float32)
    y, session, metadata = tf.square(x, name="y"), FastSession(), tf.RunMetadata()
    for _ in range(3):
        session.run(y, {x: 1.0})
    session.run(y, {x: 1.0}, tf.RunOptions(trace_level=tf.RunOptions.SOFTWARE_TRACE), metadata)
    assert "y" in [node.node_name for device in metadata.step_stats.dev_stats for node in device.node_stats]
    session.run(y, {x: 1.0}, run_metadata=metadata)
    assert not metadata.step_stats.dev_stats


@pytest.mark.parametrize(
    "change, error",
    [
        (lambda x, y, twins: x.set_shape([3]), ValueError),
        (lambda x, y, twins: x.graph.prevent_feeding(x), ValueError),
        (lambda x, y, twins: x.graph.prevent_fetching(y.op), Exception),
        (lambda x, y, twins: (twins.real.close(), twins.fast.close()), RuntimeError),
    ],
)
def test_a_change_after_caching_is_noticed(change, error):
    x = tf.placeholder(tf.float32)
    y, twins = x * 2, Twins()
    twins.agree(y, {x: [1, 2]})
    change(x, y, twins)
    assert issubclass(twins.agree(y, {x: [1, 2]})[0], error)


def test_the_graph_grows_and_the_callers_containers_change():
    x = tf.placeholder(tf.float32)
    listed, named, twins = [x + 1], {"a": x + 2}, Twins()
    for index in range(3):
        twins.agree(listed, {x: index})
        twins.agree(named, {x: index})
        listed.insert(0, x * index)
        named[index] = named.pop("a")
        named["a"] = x - index


def test_handles_and_custom_objects_are_left_to_the_real_run():
    x = tf.placeholder(tf.float32)
    y, handle, session = x * 2, tf.get_session_handle(tf.constant(4.0)), FastSession()
    assert [session.run(handle).eval() for _ in range(4)] == [4] * 4

    class Changing:
        def _as_graph_element(self):
            return self.tensor

    fetch, other = Changing(), x * 3
    for fetch.tensor, expected in [(y, 2)] * 3 + [(other, 3)]:
        assert session.run(fetch, {x: 1.0}) == expected
    assert [session.run(y, {x: 1.0}) for _ in range(3)] == [2] * 3
    assert session.run(y, {x: session.run(handle)}) == 8


def test_threads_share_a_session_while_the_graph_grows(graph, monkeypatch):
    monkeypatch.setattr(fast_run, "MOST_ENTRIES", 3)
    x = tf.placeholder(tf.int32, [None])
    products, session, right = [x * factor for factor in range(4)], FastSession(), []

    def work(factor):
        for step in range(200):
            values = np.arange(step % 5 + factor)
            right.append(np.array_equal(session.run(products[factor], {x: values}), values * factor))

    threads = [threading.Thread(target=work, args=(factor,)) for factor in range(4)]
    for thread in threads:
        thread.start()
    grown = [session.run(x + index, {x: [0]})[0] for index in range(10)]
    for thread in threads:
        thread.join()
    assert right == [True] * 800 and grown == list(range(10))


def test_monitored_session_takes_the_fast_path(monkeypatch):
    fallbacks = []
    counted = fast_run.accelerate(lambda *arguments: fallbacks.append(1) or real_run(*arguments))
    monkeypatch.setattr(sessions.BaseSession, "run", counted)
    step, seen = tf.assign_add(tf.train.get_or_create_global_step(), 1), []
    with tf.train.MonitoredTrainingSession(hooks=[tf.train.StopAtStepHook(last_step=100)]) as session:
        while not session.should_stop():
            seen.append(session.run(step))
    assert seen == list(range(1, 101)) and len(fallbacks) < 20


def test_the_cache_is_bounded_and_lets_the_session_go(monkeypatch):
    monkeypatch.setattr(fast_run, "MOST_ENTRIES", 8)
    x = tf.placeholder(tf.float32)
    y, session, value = x + 1, FastSession(), np.ones(3, "f")
    for length in range(1, 30):
        for _ in range(3):
            session.run([y] * length, {x: value})
        assert 0 < len(fast_run.cache_of(session)) <= 8
    reference = weakref.ref(session)
    gc.disable()
    try:
        del session
        assert reference() is None
    finally:
        gc.enable()


def test_memory_is_flat():
    x = tf.placeholder(tf.float32)
    y, session = tf.add(x, 1, name="y"), FastSession()

    def traced_after(steps):
        for step in range(steps):
            session.run({step: y}, {"".join(x.name): np.zeros(step % 100)})
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = traced_after(300)
        assert traced_after(3000) - before < 30000
    finally:
        tracemalloc.stop()
