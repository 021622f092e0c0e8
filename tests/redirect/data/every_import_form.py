"""Asserts, under the launcher, that this file gets the view and an installed library does not."""

import importlib
import multiprocessing
import pickle
import pkgutil
import subprocess
import sys
from unittest import mock

import modern_library
import tensorflow
import tensorflow as tf
import tensorflow.compat.v1 as v1
import tensorflow.contrib.rnn as rnn
import tensorflow.python.framework.ops
from tensorflow import placeholder
from tensorflow.contrib import layers
from tensorflow.python.ops.control_flow_ops import cond

import tf1compat.v1 as view


def version():
    return tf.__version__


@mock.patch("tensorflow.nn.relu", "patched")
def decorated():
    return tf.nn.relu


if __name__ == "__main__":
    assert tensorflow is tf is v1 is view is __import__("tensorflow.nn") is importlib.import_module("tensorflow")
    assert __import__("tensorflow", globals(), locals(), []) is view
    assert importlib.import_module(".rnn", "tensorflow.contrib") is rnn is view.contrib.rnn
    assert placeholder is view.placeholder and layers is view.contrib.layers and cond is view.cond
    assert not hasattr(pkgutil, "resolve_name") or pkgutil.resolve_name("tensorflow.contrib.rnn") is rnn
    assert importlib.import_module("tensorflow_estimator").estimator.ModeKeys is tf.estimator.ModeKeys
    generated = {}
    exec("import tensorflow", generated)
    assert generated["tensorflow"] is view
    assert decorated() == "patched" and callable(tf.nn.relu)
    assert pickle.loads(pickle.dumps([tf.float32, tf.ConfigProto(), tf.placeholder]))[0] is tf.float32
    for loads in (pickle.loads, pickle._loads):
        assert loads(b"ctensorflow.contrib.rnn\nLSTMStateTuple\n.") is rnn.LSTMStateTuple

    assert modern_library.tf is modern_library.by_name is sys.modules["tensorflow"] is not view
    with tf.Session() as session:
        ones = tf.layers.flatten(tf.ones([1, 4000]))
        kept = session.run([tf.nn.dropout(ones, 0.9), modern_library.tf.nn.dropout(ones, 0.9)])
    print("kept", *(round(float((values > 0).mean()), 1) for values in kept), flush=True)

    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print("spawned", pool.apply(version), flush=True)
    subprocess.run([sys.executable, "-c", "import tensorflow as tf; print('child', tf.__version__)"], check=True)
