"""The key under which the choices for a graph are cached."""

import hashlib

from tf1compat._backend import tf
from tf1compat._types import Message

_INCIDENTAL_ATTRIBUTES = ("seed", "seed2", "token")
_MOST_NUMBERS_IN_A_SHAPE = 8
#: Keras makes these from a set of variables.
_IN_ANY_ORDER = ("VarIsInitializedOp", "IsVariableInitialized")


def _outline(attribute: Message) -> bytes:
    """Of a constant, only what can change the work: its type, its shape, and its value if that may be a shape."""
    if not attribute.HasField("tensor"):
        return attribute.SerializeToString(deterministic=True)
    tensor = attribute.tensor
    shape = tf.TensorShape(tensor.tensor_shape)
    if tensor.dtype == tf.int32.as_datatype_enum and shape.num_elements() <= _MOST_NUMBERS_IN_A_SHAPE:
        return tensor.SerializeToString()
    return repr((tensor.dtype, shape.as_list())).encode()


def fingerprint(graph_def: Message, config: Message, device: str = "") -> str:
    """The same for two runs of a script, whatever their seeds, initial weights, rates and file names.

    `device` is the key of the session's GPUs. On the CPU, the result is what 0.1.0 gave, whose caches are still read.
    """
    total = hashlib.sha256(config.SerializeToString(deterministic=True) + device.encode())
    functions = sorted(graph_def.library.function, key=lambda function: function.signature.name)
    for node in [*graph_def.node, *(node for function in functions for node in function.node_def)]:
        if device and node.op in _IN_ANY_ORDER:
            continue
        # Control inputs are often made from a set, in any order.
        inputs = sorted(node.input, key=lambda name: name if name.startswith("^") else "")
        total.update(repr((node.name, node.op, node.device, inputs)).encode())
        for name in sorted(node.attr):
            if name not in _INCIDENTAL_ATTRIBUTES and not name.startswith("_"):
                total.update(_outline(node.attr[name]))
    return total.hexdigest()
