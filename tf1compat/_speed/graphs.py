"""Questions about a graph's structure."""

import hashlib
import re
from typing import Any, Dict, List

from tf1compat._backend import tf
from tf1compat._graph.walks import parents

ENTERS = ("Enter", "RefEnter")
EXITS = ("Exit", "RefExit")
VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
RANDOM = re.compile(r"Random|TruncatedNormal|ParameterizedTruncatedNormal|Multinomial|.*CandidateSampler")
_INCIDENTAL_ATTRIBUTES = ("seed", "seed2", "token")
_MOST_NUMBERS_IN_A_SHAPE = 8


def op_named(graph: Any, name: str) -> Any:
    """Takes a tensor's name too."""
    return graph.get_operation_by_name(name.partition(":")[0])


def loop_frames(graph: Any) -> Dict[Any, Any]:
    """For each op, the names of the while loops around it, outermost first. Enter and Exit count as inside."""
    ops = graph.get_operations()
    successors: Dict[Any, List[Any]] = {op: [] for op in ops}
    frames: Dict[Any, Any] = {}
    for op in ops:
        sources = parents(op)
        if not sources:
            frames[op] = ()
        for source in sources:
            successors[source].append(op)
    waiting = list(frames)
    while waiting:
        source = waiting.pop()
        around = frames[source][:-1] if source.type in EXITS else frames[source]
        for op in successors[source]:
            if op not in frames:
                frames[op] = (*around, op.get_attr("frame_name")) if op.type in ENTERS else around
                waiting.append(op)
    return frames


def _outline(attribute: Any) -> bytes:
    """Of a constant, only what can change the work: its type, its shape, and its value if that may be a shape."""
    if not attribute.HasField("tensor"):
        return attribute.SerializeToString(deterministic=True)
    tensor = attribute.tensor
    shape = tf.TensorShape(tensor.tensor_shape)
    if tensor.dtype == tf.int32.as_datatype_enum and shape.num_elements() <= _MOST_NUMBERS_IN_A_SHAPE:
        return tensor.SerializeToString()
    return repr((tensor.dtype, shape.as_list())).encode()


def fingerprint(graph_def: Any, config: Any) -> str:
    """The same for two runs of a script, whatever their seeds, initial weights, rates and file names."""
    total = hashlib.sha256(config.SerializeToString(deterministic=True))
    functions = sorted(graph_def.library.function, key=lambda function: function.signature.name)
    for node in [*graph_def.node, *(node for function in functions for node in function.node_def)]:
        # Control inputs are often made from a set, in any order.
        inputs = sorted(node.input, key=lambda name: name if name.startswith("^") else "")
        total.update(repr((node.name, node.op, node.device, inputs)).encode())
        for name in sorted(node.attr):
            if name not in _INCIDENTAL_ATTRIBUTES and not name.startswith("_"):
                total.update(_outline(node.attr[name]))
    return total.hexdigest()
