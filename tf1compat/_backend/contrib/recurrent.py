"""What recurrent cells, decoders and cuDNN checkpoints need from TensorFlow's internals."""

from typing import Any, Callable

from tensorflow.python.framework import ops
from tensorflow.python.ops import control_flow_util
from tensorflow.python.training.saving import saveable_object

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._types import Tensor

SaveableObject: Any = saveable_object.SaveableObject
SaveSpec: Any = saveable_object.SaveSpec


def in_while_loop() -> bool:
    context = tf.get_default_graph()._get_control_flow_context()
    return control_flow_util.GetContainingWhileContext(context) is not None


def in_xla_computation() -> bool:
    return bool(control_flow_util.GraphOrParentsInXlaContext(tf.get_default_graph()))


def register_missing_gradient(op_type: str, gradient: Callable[..., object]) -> None:
    if op_type not in ops._gradient_registry.list():
        _patches.record("gradients")
        tf.RegisterGradient(op_type)(gradient)


def replace_restored(sibling: Tensor, key: str, value: Tensor) -> None:
    """Makes the Saver being built use `value` in place of the checkpoint's `key`, which may then be absent.

    `sibling` is another tensor that the Saver reads. Nothing changes if the op that reads it does not read `key`.
    """
    reader = sibling.op
    keys = list(tf.get_static_value(reader.inputs[1])) if reader.type == "RestoreV2" else []
    if key.encode() not in keys:
        return
    index = keys.index(key.encode())
    keys[index] = keys[sibling.value_index]
    with tf.device(reader.device):
        reader._update_input(1, tf.constant(keys))
    replaced = reader.outputs[index]
    for consumer in replaced.consumers():
        for position, source in enumerate(list(consumer.inputs)):
            if source is replaced:
                consumer._update_input(position, value)
