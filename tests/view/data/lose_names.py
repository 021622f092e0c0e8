"""Imports the view while a private name is hidden, in a fork for each, and prints which repairs are then missing."""

import json
import os
import sys
import warnings

import tensorflow
from tensorflow.python import framework
from tensorflow.python.framework import ops

real = tensorflow.compat.v1


def hiding(owner, name):
    kept = vars(owner)[name]
    delattr(owner, name)
    if name == "_dims":
        # Or it would live on in each shape's `__dict__`.
        owner._dims = property(lambda _: getattr(owner.__base__, name), lambda *_: None)
    return lambda: setattr(owner, name, kept)


def hiding_module():
    restore = hiding(framework, "ops")
    sys.modules[ops.__name__] = None
    return lambda: (restore(), sys.modules.update({ops.__name__: ops}))


LOSSES = {
    "SymbolicTensor": lambda: hiding(ops, "SymbolicTensor"),
    "uid": lambda: hiding(ops, "uid"),
    "from_node_def": lambda: hiding(real.Operation, "from_node_def"),
    "_value": lambda: hiding(real.Dimension, "_value"),
    "_dims": lambda: hiding(real.TensorShape, "_dims"),
    ops.__name__: hiding_module,
}


def report(name):
    restore = LOSSES[name]()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import tf1compat.v1 as tf
    restore()
    assert tf.Session().run(tf.ones([2]) + 1).tolist() == [2, 2]
    works = {
        "dimensions": bool(tf.Dimension(None)),
        "operation": "__new__" in vars(tf.Operation),
        "shapes": tf.TensorShape([None]) != tf.TensorShape([None]),
        "tensor class": type(tf.constant(1)) is tf.Tensor,
    }
    is_named = any("cannot repair" in str(each.message) and name in str(each.message) for each in caught)
    print(json.dumps([name, is_named, [repair for repair in works if not works[repair]]]), flush=True)


for name in LOSSES:
    child = os.fork()
    if not child:
        report(name)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0, name
