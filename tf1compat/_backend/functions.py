"""The private ways to make and to call a graph function, which were removed."""

import functools
from typing import Any, Callable, List, Optional, Sequence, Union

from tensorflow.python.eager import def_function, function

from tf1compat._backend import tf
from tf1compat._types import Op, Tensor, TensorLike, Variable

Traced = Callable[..., Any]


def _create_plainly(next_creator: Callable[..., Variable], **options: object) -> Variable:
    return next_creator(**options)


class _TracedOnce(def_function.Function):
    """`tf.function` traces a second time if the first made variables, and forbids it to make any."""

    def _generate_scoped_tracing_options(self, scope: object, scope_type: object) -> object:
        return super()._generate_scoped_tracing_options(_create_plainly, scope_type)


def defun(func: Optional[Traced] = None, input_signature: Any = None, autograph: bool = True, **options: Any) -> Traced:
    """Like `tf.function`, except that each trace may make variables, which are ordinary ones."""
    if func is None:
        return functools.partial(defun, input_signature=input_signature, autograph=autograph, **options)
    if hasattr(function, "defun"):
        return function.defun(func, input_signature, autograph, **options)
    traced = tf.function(func, input_signature, autograph, **options)
    traced.__class__ = _TracedOnce
    return traced


def partitioned_call(
    args: Sequence[TensorLike],
    f: Any,
    tout: Optional[Sequence[Any]] = None,
    executing_eagerly: Optional[bool] = None,
    config: Optional[bytes] = None,
    executor_type: Optional[str] = None,
) -> Union[List[Tensor], Op, None]:
    """Calls a `Defun` so that its ops keep their devices. Gives its outputs, or the op if it has none."""
    if config is None:
        unoptimized = tf.ConfigProto()
        unoptimized.graph_options.rewrite_options.disable_meta_optimizer = True
        config = unoptimized.SerializeToString()
    types = [output.type for output in f.definition.signature.output_arg] if tout is None else tout
    call = tf.raw_ops.StatefulPartitionedCall if f.stateful_ops else tf.raw_ops.PartitionedCall
    return call(args=args, Tout=types, f=f, config_proto=config, executor_type=executor_type or "") or None
