"""Has `get_variable` apply its regularizer once, at once, and collect a tensor.

TensorFlow 2 collects an object that runs the regularizer anew at each use, long after its closure has moved on.
"""

import functools
from typing import Callable, Optional

from tensorflow.python.ops import variable_scope

from tf1compat import _patches, _repairs
from tf1compat._backend import IS_ORIGINAL, tf
from tf1compat._types import Tensor, Variable

Regularizer = Callable[[Variable], Optional[Tensor]]


def _collect_penalty(name: str, variable: Variable, regularizer: Regularizer) -> None:
    with tf.colocate_with(variable), tf.name_scope(f"{name}/Regularizer/"), tf.init_scope():
        penalty = regularizer(variable)
    if penalty is not None:
        tf.add_to_collection(tf.GraphKeys.REGULARIZATION_LOSSES, penalty)


def apply_regularizers_at_once() -> None:
    store_class = getattr(variable_scope, "_VariableStore", None)
    find_or_make = getattr(store_class, "_get_single_variable", None)
    if IS_ORIGINAL or find_or_make is None or _repairs.is_off("get_variable"):
        return

    @functools.wraps(find_or_make)
    def regularizing(
        store: variable_scope._VariableStore,
        name: str,
        *args: object,
        regularizer: Optional[Regularizer] = None,
        **kw: object,
    ) -> Variable:
        is_new = name not in store._vars
        variable = find_or_make(store, name, *args, **kw)
        if regularizer and is_new:
            _collect_penalty(name, variable, regularizer)
        return variable

    _patches.replace("regularizers", store_class, "_get_single_variable", regularizing)
