"""Has `get_variable` call its initializer and its regularizer as 1.15 did, and always give a `tf.Variable`.

TensorFlow 2 collects an object that runs the regularizer anew at each use, long after its closure has moved on. And it
tells an initializer which part of a variable it fills only if it asks by name, and not through `**kwargs`.
"""

import functools
import inspect
from typing import Callable, List, Optional

from tensorflow.python.ops import resource_variable_ops, variable_scope

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._types import Tensor, TensorLike, Variable

Regularizer = Callable[[Variable], Optional[Tensor]]


def _collect_penalty(name: str, variable: Variable, regularizer: Regularizer) -> None:
    with tf.colocate_with(variable), tf.name_scope(f"{name}/Regularizer/"), tf.init_scope():
        penalty = regularizer(variable)
    if penalty is not None:
        tf.add_to_collection(tf.GraphKeys.REGULARIZATION_LOSSES, penalty)


def _asking_for_partition(initializer: object) -> object:
    is_stock = str(getattr(initializer, "__module__", "")).startswith(("tensorflow.", "keras.", "tf_keras."))
    if is_stock or not callable(initializer) or isinstance(initializer, type):
        return initializer
    spec = inspect.getfullargspec(initializer)
    if "partition_info" in spec.args or not (spec.varkw or "partition_info" in spec.kwonlyargs):
        return initializer

    def initialize(shape: List[int], dtype: "tf.DType", partition_info: object = None) -> TensorLike:
        return initializer(shape, dtype=dtype, partition_info=partition_info)

    return initialize


def count_resource_variables_in() -> None:
    """They, and so the weights of Keras, are no longer instances of the class that is 1.15's `tf.Variable`."""
    if not issubclass(resource_variable_ops.BaseResourceVariable, tf.Variable):
        _patches.record("variables")
        tf.Variable.register(resource_variable_ops.BaseResourceVariable)


def repair_get_variable() -> None:
    find_or_make = variable_scope._VariableStore._get_single_variable

    @functools.wraps(find_or_make)
    def get_one(
        store: variable_scope._VariableStore, name: str, regularizer: Optional[Regularizer] = None, **options: object
    ) -> Variable:
        is_new = name not in store._vars
        if is_new and tf.TensorShape(options.get("shape")).is_fully_defined():
            options["initializer"] = _asking_for_partition(options.get("initializer"))
        variable = find_or_make(store, name, **options)
        if regularizer and is_new:
            _collect_penalty(name, variable, regularizer)
        return variable

    _patches.replace("get_variable", variable_scope._VariableStore, "_get_single_variable", get_one)
