"""Trains on any release. It resumes from the folder that it is given, and has faults to order.

FAULT applies only under tf1compat; NOISE applies everywhere.
"""

import os
import sys

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
fault = os.environ.get("FAULT") if "tf1compat.v1" in sys.modules else None
folder = sys.argv[1]
os.makedirs(folder, exist_ok=True)

x = tf.placeholder(tf.float32, [None, 2], name="x")
w, b = tf.get_variable("w", [2, 1]), tf.get_variable("b", [1], use_resource=True)
target = np.float32(np.random.RandomState().randn()) if os.environ.get("NOISE") else 1.0
loss = tf.reduce_mean(tf.square(tf.nn.dropout(tf.matmul(x, w), rate=0.2) + b - target), name="loss")
step = tf.train.get_or_create_global_step()
train = tf.train.AdamOptimizer(0.1).minimize(loss, step)
bump = b.assign_add([1e-3])
saver = tf.train.Saver(max_to_keep=1)

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    if os.environ.get("PRETRAINED"):
        saver.restore(session, tf.train.latest_checkpoint(os.environ["PRETRAINED"]))
    if tf.train.latest_checkpoint(folder):
        saver.restore(session, tf.train.latest_checkpoint(folder))
    while session.run(step) < int(sys.argv[2]):
        session.run(train, {x: np.random.randn(8, 2)})
        if fault == "bump" and session.run(step) == 3:
            session.run(bump)
        saver.save(session, os.path.join(folder, "model"), step)
