"""The updates of a Keras function: what `check` says of them, and the order that a seed and `compare` give them."""

import json

import numpy as np
import pytest

from tests.old_keras.support import FOLDER, needs_real_keras
from tests.support import REAL_REFERENCE, after_original, cli

pytestmark = needs_real_keras


@pytest.fixture(params=["callable", "run"])
def keras(request, tf1, monkeypatch):
    from tf1compat._backend.session import hook
    from tf1compat.restored import keras

    if request.param == "run":  # as before Keras 2.2
        monkeypatch.setattr(keras.backend.Function, "_call", keras.backend.Function._legacy_call)
    hook.order_keras(fully=True)
    yield keras
    hook.remove(hook.Place.KERAS_ORDER)
    keras.backend.clear_session()


def _late(K, value):
    """`value`, which a write has every chance to overtake."""
    slow = K.random_uniform((300, 300))
    return K.minimum(K.sum(K.dot(slow, slow)), 0) + value


def test_reads_come_before_writes(keras):
    K = keras.backend
    count, copy, left, right = (K.variable(value) for value in (0, 0, 1, 2))
    updates = [K.update_add(count, 1), K.update(copy, _late(K, count)), K.update(left, right), (right, left)]
    function = K.function([], [_late(K, count), count], updates)
    assert [function([]) for _ in range(5)] == [[step, step] for step in range(5)]
    assert K.batch_get_value([count, copy, left, right]) == [5, 4, 2, 1]


def test_updates_of_one_variable_follow_each_other_and_serve_alone_too(keras):
    K = keras.backend
    mean, first, second = K.variable(0), K.placeholder(()), K.placeholder(())
    updates = [K.update_sub(mean, (mean - value) / 2) for value in (_late(K, first), second)]
    K.function([first, second], [], updates)([8, 2])
    assert K.get_value(mean) == 3
    K.get_session().graph.finalize()
    K.get_session().run(updates[1], {second: 5})
    assert K.get_value(mean) == 4
    K.get_session().graph._unsafe_unfinalize()


def test_a_write_that_a_result_waits_for_runs_once(keras):
    K = keras.backend
    count, other = K.variable(0), K.variable(0)
    raised = K.update_add(count, 1)
    function = K.function([], [raised + 0], [raised, K.update_add(other, raised)])
    assert [function([]), function([]), K.get_value(other)] == [[1], [2], 3]


@pytest.mark.parametrize("is_seeded", [True, pytest.param(False, marks=after_original)])
def test_adam_sees_its_raised_count_as_it_mostly_does_on_115(keras, is_seeded):
    from tf1compat._backend.session import hook

    if not is_seeded:
        hook.remove(hook.Place.KERAS_ORDER)
    model = keras.Sequential([keras.layers.Dense(1, use_bias=False, kernel_initializer="ones", input_dim=1)])
    model.compile(keras.optimizers.Adam(0.125), lambda _, y: y)
    for _ in range(6):
        model.train_on_batch(np.ones([1, 1]), np.ones([1, 1]))
    made = np.arange(1, 7)
    moments = (1 - 0.9**made) / np.sqrt(1 - 0.999**made)
    correction = np.sqrt(1 - 0.999 ** (made + 1)) / (1 - 0.9 ** (made + 1))
    assert model.get_weights()[0] == pytest.approx(1 - 0.125 * (moments * correction).sum(), abs=1e-4)
    assert keras.backend.get_value(model.optimizer.iterations) == 6


@pytest.mark.parametrize("use_resource", [False, True])
def test_only_a_counter_that_waits_for_nothing_comes_first(keras, tf1, use_resource):
    K = keras.backend
    free, bound, total = (tf1.Variable(0, use_resource=use_resource) for _ in range(3))
    powers = [tf1.pow(base, tf1.cast(counter, "float32")) for base, counter in [(2.0, free), (100.0, bound)]]
    adding = tf1.assign_add(total, tf1.cast(sum(powers), "int32"))
    with tf1.control_dependencies([adding]):
        after = tf1.assign_add(bound, 1)
    function = K.function([], [], [tf1.assign_add(free, 1), after])
    function([]), function([])
    assert K.batch_get_value([free, bound, total]) == [2, 2, (2 + 1) + (4 + 100)]


_SCRIPT = """import numpy as np, keras
from keras.layers import BatchNormalization, Dense, Dropout, SimpleRNN
x, y = np.random.rand(4, 2, 3), np.random.rand(4, 1)
layers = [SimpleRNN(3, input_shape=(2, 3)), Dense(3, trainable=False), BatchNormalization(), Dropout(0.2), Dense(1)]
model = keras.Sequential(layers)
model.compile("adam", "mse")
model.fit(x, y, batch_size=2, verbose=0)
model.train_on_batch(x, y)
model.fit_generator(iter(lambda: (x, y), None), 2, verbose=0)
"""


@pytest.mark.process
def test_check_names_the_race_and_nothing_else(tmp_path):
    (tmp_path / "script.py").write_text(_SCRIPT)
    report = json.loads(cli("check", "--format", "json", "script.py", cwd=tmp_path).stdout)
    [finding] = report["findings"]
    assert (report["steps"], finding["kind"], finding["names"]) == (5, "race", ["Adam/iterations"])
    assert (finding["file"], finding["line"]) == (str(tmp_path / "script.py"), 7) and "--seed" in finding["fix"]


@pytest.mark.process
@pytest.mark.skipif(not REAL_REFERENCE, reason="needs TensorFlow 1.15")
def test_compare_proves_it(tmp_path):
    borrows_keras = f"import sys, tensorflow\nif tensorflow.__name__ == 'tensorflow': sys.path.append({FOLDER!r})\n"
    (tmp_path / "script.py").write_text(borrows_keras + _SCRIPT)
    run = cli("compare", "--reference", REAL_REFERENCE, "--json", "report.json", "script.py", cwd=tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["steps"], report["noise"]["run_to_run"]) == (5, 0)
