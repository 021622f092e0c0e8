"""Measures `build_train_op` against the textbook recipe: the time of a step, and how building scales.

The textbook recipe is `minimize` under `control_dependencies(UPDATE_OPS)`. Steps of the two are
interleaved, and a second textbook graph shows the noise. Exits with 1 if a limit is missed.
"""

import argparse
import gc
import os
import statistics
import sys
import time
from typing import Any, Callable, Dict, List, Tuple

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import numpy as np  # noqa: E402
import tensorflow  # noqa: E402

import tf1compat  # noqa: E402
import tf1compat.v1 as tf  # noqa: E402

STEP_LIMIT, BUILD_LIMIT = 1.05, 12.0


def textbook(loss: Any, opt: Any, global_step: Any) -> Any:
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        return opt.minimize(loss, global_step)


def ours(loss: Any, opt: Any, global_step: Any) -> Any:
    return tf1compat.build_train_op(loss, opt, global_step=global_step)


def mlp(net: Any, width: int) -> Any:
    for _ in range(3):
        net = tf.nn.relu(tf.layers.batch_normalization(tf.layers.dense(net, width), training=True))
    return net


def conv_net(net: Any) -> Any:
    for filters in (16, 32):
        net = tf.layers.conv2d(net, filters, 3, strides=2)
        net = tf.nn.relu(tf.layers.batch_normalization(net, training=True))
    return tf.layers.flatten(net)


def racing(net: Any) -> Any:
    """The loss reads a variable that an update writes, so the variable has to be copied first."""
    offset = tf.get_variable("offset", [784], initializer=tf.zeros_initializer(), trainable=False)
    tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign(offset, 0.9 * offset + 0.1 * tf.reduce_mean(net, 0)))
    return tf.layers.dense(net - offset, 128, tf.nn.relu)


MODELS: Dict[str, Tuple[List[int], Callable[[Any], Any]]] = {
    "tiny MLP, batch norm": ([32, 16], lambda net: mlp(net, 16)),
    "MNIST MLP, batch norm": ([128, 784], lambda net: mlp(net, 256)),
    "conv net, batch norm": ([32, 28, 28, 1], conv_net),
    "MLP with a race": ([128, 784], racing),
}


def stepper(model: str, recipe: Callable[..., Any], resource: bool) -> Callable[[], Any]:
    shape, network = MODELS[model]
    with tf.Graph().as_default(), tf.variable_scope("", use_resource=resource):
        inputs, labels = tf.placeholder(tf.float32, [None, *shape[1:]]), tf.placeholder(tf.int32, [None])
        loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.layers.dense(network(inputs), 10))
        # A low rate keeps the gradients away from denormal numbers, which would dominate the time.
        train_op = recipe(loss, tf.train.AdamOptimizer(1e-6), tf.train.get_or_create_global_step())
        session = tf.Session()
        session.run(tf.global_variables_initializer())
    random = np.random.RandomState(0)
    feed = {inputs: random.rand(*shape).astype(np.float32), labels: random.randint(10, size=shape[0], dtype=np.int32)}
    return lambda: session.run(train_op, feed)


def step_times(steppers: List[Callable[[], Any]], seconds: float) -> List[float]:
    """The median time of each, taking turns in a shuffled order."""
    for step in steppers * 10:
        step()
    times: List[List[float]] = [[] for _ in steppers]
    random, deadline = np.random.RandomState(0), time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        for index in np.repeat(random.permutation(len(steppers)), 5):
            start = time.perf_counter()
            steppers[index]()
            times[index].append(time.perf_counter() - start)
    return [statistics.median(each) for each in times]


def build_time(recipe: Callable[..., Any], size: int) -> float:
    """Processor time to add a train op to one chain of `size` ops, with a weight and a race in each hundred."""
    with tf.Graph().as_default() as graph:
        net = tf.placeholder(tf.float32, [4])
        while graph.version < size:
            end = graph.version + 100
            counter = tf.Variable(1.0, trainable=False)
            tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign_add(counter, 1.0))
            net = net * tf.Variable(tf.ones([4])) * counter
            while graph.version < end:
                net = tf.tanh(net)
        loss, step = tf.reduce_sum(net), tf.train.get_or_create_global_step()
        gc.collect()
        start = time.process_time()
        recipe(loss, tf.train.MomentumOptimizer(0.1, 0.9), step)
        return time.process_time() - start


def report_steps(seconds: float) -> bool:
    print(f"{'model':<24}{'variables':<11}{'textbook':>10}{'ours / textbook':>17}{'noise':>8}")
    ratios = []
    for model in MODELS:
        for resource in (False, True):
            base, again, own = step_times([stepper(model, r, resource) for r in (textbook, textbook, ours)], seconds)
            ratios.append(own / base)
            kind = "resource" if resource else "ref"
            print(f"{model:<24}{kind:<11}{base * 1e3:>7.2f} ms{own / base:>17.3f}{again / base:>8.3f}", flush=True)
    return max(ratios) <= STEP_LIMIT


def report_building() -> bool:
    small = statistics.median(build_time(ours, 10_000) for _ in range(3))
    print(f"building on 10,000 ops: {small:.2f} s, {small / build_time(textbook, 10_000):.2f} times the textbook's")
    large = build_time(ours, 100_000)
    print(f"building on 100,000 ops: {large:.2f} s, {large / small:.1f} times as long")
    return large / small <= BUILD_LIMIT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["steps", "building"])
    parser.add_argument("--seconds", type=float, default=8.0, help="measuring time for each model (default 8)")
    options = parser.parse_args()
    tf.logging.set_verbosity(tf.logging.ERROR)
    print(f"TensorFlow {tensorflow.__version__}, {os.cpu_count()} cores")
    steps_hold = options.only == "building" or report_steps(options.seconds)
    building_holds = options.only == "steps" or report_building()
    return 0 if steps_hold and building_holds else 1


if __name__ == "__main__":
    sys.exit(main())
