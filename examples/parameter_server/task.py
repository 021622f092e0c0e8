"""One task of a cluster that fits a linear model synchronously: the parameter server, or a worker."""

import argparse
import json
import os
import signal
from typing import Any, Tuple

import numpy as np

import tf1compat
import tf1compat.v1 as tf

STEPS, RESET_STEP, BATCH = 12, 8, 4


def batch(step: int, worker: int) -> Tuple[np.ndarray, np.ndarray]:
    """Chosen by the global step, so that a worker that rejoins carries on where the cluster is."""
    inputs = np.random.RandomState([step, worker]).randn(BATCH, 3)
    return inputs, inputs @ [1.0, -2.0, 0.5]


def work(cluster: Any, server: Any, index: int, die_at: int) -> None:
    workers, is_chief = cluster.num_tasks("worker"), index == 0
    with tf.device(tf.train.replica_device_setter(cluster=cluster, worker_device=f"/job:worker/task:{index}")):
        inputs, targets = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None])
        weights = tf.get_variable("weights", initializer=tf.zeros([3]))
        seen = tf.get_variable("examples_seen", initializer=0, trainable=False)
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign_add(seen, tf.shape(inputs)[0], use_locking=True))
        loss = tf.reduce_mean(tf.square(tf.tensordot(inputs, weights, 1) - targets))

        global_step = tf.train.get_or_create_global_step()
        optimizer = tf.train.SyncReplicasOptimizer(tf.train.MomentumOptimizer(0.05, 0.5), workers)
        train_op = tf1compat.build_train_op(loss, optimizer, global_step=global_step)
        reset = tf1compat.optimizer_initializer(optimizer)

    # With no spare tokens, no worker runs ahead. With the filters, none needs another to be up.
    hook = optimizer.make_session_run_hook(is_chief, num_tokens=0)
    config = tf.ConfigProto(device_filters=["/job:ps", f"/job:worker/task:{index}"])
    if not is_chief:
        # The monitored session would look for the chief's variables only every 30 seconds.
        missing = tf.report_uninitialized_variables(tf.global_variables())
        manager = tf.train.SessionManager(ready_op=missing, recovery_wait_secs=1)
        manager.wait_for_session(server.target, config, max_wait_secs=300).close()
    with tf.train.MonitoredTrainingSession(
        server.target, is_chief, hooks=[hook], config=config, stop_grace_period_secs=1, max_wait_secs=300
    ) as session:
        step = session.run(global_step)
        print(f"worker {index} joins at step {step}", flush=True)
        while step < STEPS:
            if step == die_at:
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            if step == RESET_STEP and is_chief:
                session.run(reset)
            session.run(train_op, dict(zip((inputs, targets), batch(step, index))))
            step = session.run(global_step)
        if is_chief:
            result = {"step": int(step), "weights": session.run(weights).tolist(), "seen": int(session.run(seen))}
            print(json.dumps(result), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["ps", "worker"])
    parser.add_argument("index", type=int)
    parser.add_argument("--ps", required=True, metavar="HOST:PORT")
    parser.add_argument("--workers", required=True, nargs="+", metavar="HOST:PORT")
    parser.add_argument("--die-at", type=int, default=-1, metavar="STEP", help="kill this worker before that step")
    options = parser.parse_args()

    tf.logging.set_verbosity(tf.logging.ERROR)
    cluster = tf.train.ClusterSpec({"ps": [options.ps], "worker": options.workers})
    server = tf.train.Server(cluster, job_name=options.job, task_index=options.index)
    if options.job == "ps":
        server.join()
    else:
        work(cluster, server, options.index, options.die_at)


if __name__ == "__main__":
    main()
