import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.support import ROOT, quick_environment
from tests.train.support import keras
from tf1compat import build_train_op, optimizer_initializer, optimizer_variables
from tf1compat._backend.optimizers import plain_variable

INPUTS = np.array([[[1, 2], [3, 4]], [[5, 6], [7, 12]]], np.float32)


@pytest.mark.parametrize("kind", ["tf.layers", "keras"])
def test_mirrored_strategy_equals_the_joined_batch(tf1, kind):
    strategy = tf1.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    copies = strategy.experimental_local_results
    with strategy.scope():
        opt, step = tf1.train.MomentumOptimizer(0.01, 0.5), tf1.train.get_or_create_global_step()
        layer = (keras.layers if kind == "keras" else tf1.layers).BatchNormalization(momentum=0.5)
        weights = tf1.get_variable("w", initializer=[1.0, -1.0])
        total = tf1.get_variable("total", initializer=0.0, trainable=False, aggregation=tf1.VariableAggregation.SUM)

        def replica():
            x = tf1.gather(INPUTS, tf1.distribute.get_replica_context().replica_id_in_sync_group)
            tf1.add_to_collection(tf1.GraphKeys.UPDATE_OPS, total.assign_add(x[0, 0]))
            loss = tf1.reduce_sum(tf1.square(x * weights)) / 8 + 0 * tf1.reduce_sum(layer(x, training=True)) + total
            return loss, build_train_op(loss, opt, global_step=step)

        losses, train_op = map(copies, strategy.experimental_run_v2(replica))
        reset = optimizer_initializer(opt)
    assert len(optimizer_variables(opt)) == 3

    session = tf1.Session(config=tf1.ConfigProto(device_count={"CPU": 2}))
    session.run(tf1.global_variables_initializer())
    joined, expected, velocity = INPUTS.reshape(4, 2), np.array([1.0, -1.0]), 0
    for count in range(40):
        if count == 2:
            session.run(reset)
            velocity = 0
        loss = sum(session.run([losses, train_op])[0])
        np.testing.assert_allclose(loss, np.mean((joined * expected) ** 2) + 2 * 6 * count, rtol=1e-5)
        velocity = 0.5 * velocity + expected * np.mean(joined**2, 0)
        expected = expected - 0.01 * velocity
        np.testing.assert_allclose(session.run(copies(weights)), [expected] * 2, atol=1e-6)
        moving_mean = np.mean(session.run(copies(plain_variable(layer.moving_mean))), 0)
        np.testing.assert_allclose(moving_mean, joined.mean(0) * (1 - 0.5 ** (count + 1)), rtol=1e-5)
    assert session.run(copies(step)) == (40, 40)


def on_private_loopback(*command):
    """TensorFlow's servers listen on every interface, so they get a network with no other."""
    prefix = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs a private network namespace (unshare -rn, ip)")
    return subprocess.run(
        [*prefix, *map(str, command)], env=quick_environment(), capture_output=True, text=True, timeout=600
    )


@pytest.mark.process
def test_two_workers_equal_the_joined_batch_though_one_is_killed():
    result = on_private_loopback(sys.executable, ROOT / "examples" / "parameter_server" / "launch.py")
    assert result.returncode == 0, result.stderr
    assert "status -9" in result.stdout and "worker 1 joins at step 5" in result.stdout
    final = json.loads(next(line for line in result.stdout.splitlines() if line.startswith("{")))

    weights, velocity = np.zeros(3), 0
    for step in range(12):
        inputs = np.concatenate([np.random.RandomState([step, worker]).randn(4, 3) for worker in (0, 1)])
        gradient = 2 * inputs.T @ (inputs @ (weights - [1, -2, 0.5])) / 8
        velocity = (0 if step == 8 else 0.5 * velocity) + gradient
        weights -= 0.05 * velocity
    np.testing.assert_allclose(final["weights"], weights, atol=1e-6)
    assert (final["step"], final["seen"]) == (12, 96)
