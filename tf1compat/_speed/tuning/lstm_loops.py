"""Recognises the while loops in which `dynamic_rnn` runs a plain LSTM cell, or a stack of them."""

import collections
import re
from typing import Dict, List, NamedTuple, Optional

from tf1compat._backend import graphs, tf
from tf1compat._graph.flow import Flow
from tf1compat._speed.tuning import lstm_cells
from tf1compat._speed.tuning.lstm_kernels import Layer
from tf1compat._speed.tuning.patterns import ADD, Found, OpPattern, is_zero, match, op
from tf1compat._types import Graph, Op, Tensor

_LOOP_STATE = re.compile(r"TensorArray|Stack|ReadVariableOp")


def _loop_variable(name: str) -> OpPattern:
    merge = op("Merge", op("Enter", name=f"{name} enter"), op("NextIteration", f"{name} next"), name=f"{name} merge")
    return op("Identity", op("Switch", merge, name=f"{name} switch", output=1), name=name)


_INPUT_ARRAY = op("TensorArrayV3", "length", name="input array")
_SCATTER = op("TensorArrayScatterV3", _INPUT_ARRAY, op("Range", 0, "count", 1), "inputs", name="scatter")
_READ = op("TensorArrayReadV3", op("Enter", _INPUT_ARRAY), "time", op("Enter", _SCATTER, name="input flow"))
_OUTPUT_ARRAY = op("Enter", op("TensorArrayV3", "length"))
_WRITE = op("TensorArrayWriteV3", _OUTPUT_ARRAY, _loop_variable("time"), "output", _loop_variable("flow"))
_HAS_ENDED = op("GreaterEqual", "time", op("Enter", "lengths"), name="has ended")
_ZEROS = op("Enter", "zeros")
_BOUND = op("Enter", op("Minimum", "length", op("Maximum", 1, "longest"), name="bound"))
_GOES_ON = op(
    "LoopCond", op("LogicalAnd", op("Less", "count merge", op("Enter", "length")), op("Less", "time merge", _BOUND))
)


class Loop(NamedTuple):
    #: Their tensors are the outputs of the Enter and Exit ops that bring them into the loop and out of it.
    layers: List[Layer]
    #: Time comes first in the inputs and the outputs.
    inputs: Tensor
    outputs: Tensor
    #: Of each sequence, or None.
    lengths: Optional[Tensor]
    #: The lowest layer's product with its kernel.
    product: Op
    #: The ops whose gradients carry that of `inputs` out of the loop.
    scatter: Op
    input_flow: Op
    control_inputs: List[Op]


def _consumer(tensor: Tensor, kind: str) -> Optional[Tensor]:
    found = [consumer for consumer in tensor.consumers() if consumer.type == kind]
    return found[0].outputs[0] if len(found) == 1 else None


def _exit(found: Found, variable: str) -> Optional[Tensor]:
    return _consumer(found[f"{variable} switch"].op.outputs[0], "Exit")


def _entering(weight: Tensor) -> Optional[Tensor]:
    source = weight.op.inputs[0] if weight.op.type == "ReadVariableOp" else weight
    return source if source.op.type == "Enter" and source.op.get_attr("is_constant") else None


def _layer(cell: Found, has_ended: Optional[Tensor]) -> Optional[Layer]:
    known = cell if has_ended is None else {**cell, "has ended": has_ended}
    for state in "ch":
        carried = op("Select", "has ended", state, f"new {state}") if has_ended is not None else f"new {state}"
        if match(cell[f"{state} next"], carried, known) is None:
            return None
    kernel, bias = _entering(cell["kernel"]), _entering(cell["bias"])
    last_c, last_h = _exit(cell, "c"), _exit(cell, "h")
    if kernel is None or bias is None or last_c is None or last_h is None:
        return None
    return Layer(kernel, bias, lstm_cells.forget_bias(cell), cell["c enter"], cell["h enter"], last_c, last_h)


def _visits_every_step(found: Found) -> bool:
    """Time counts up from 0 to the length of the inputs, or of the longest sequence."""
    checks = [
        (found["time enter"], op("Enter", 0)),
        (found["time next"], op(ADD, "time", 1)),
        (found["time switch"].op.inputs[1], _GOES_ON),
    ]
    for tensor, pattern in checks:
        more = match(tensor, pattern, found)
        if more is None:
            return False
        found.update(more)
    return match(found["longest"], op("Max", "lengths") if "lengths" in found else "length", found) is not None


def _recognise(ops: List[Op]) -> Optional[Loop]:
    writes = [op for op in ops if op.type == "TensorArrayWriteV3"]
    found = match(writes[0].outputs[0], _WRITE) if len(writes) == 1 else None
    if found is None or found["output"].dtype != tf.float32:
        return None
    masked = match(found["output"], op("Select", _HAS_ENDED, _ZEROS, "top"), found)
    found = masked if masked and is_zero(masked["zeros"]) else {**found, "top": found["output"]}

    layers: List[Layer] = []
    below = found["top"]
    while below.op.type != "TensorArrayReadV3":
        cell = lstm_cells.match_cell(below, _loop_variable("c"), _loop_variable("h"))
        layer = _layer(cell, found.get("has ended")) if cell else None
        if cell is None or layer is None:
            return None
        layers.insert(0, layer)
        below, product = cell["x"], cell["product"].op
    found = match(below, _READ, found)
    if found is None or not layers or not _visits_every_step(found):
        return None

    # Anything else that the loop carried or changed would be lost.
    carried = sum(op.type == "Merge" and op.outputs[0].dtype != tf.int32 for op in ops)
    has_effects = any(graphs.is_stateful(op.graph, op.type) and not _LOOP_STATE.match(op.type) for op in ops)
    flow = _exit(found, "flow")
    outputs = None if flow is None else _consumer(flow, "TensorArrayGatherV3")
    if has_effects or carried != 2 * len(layers) + 1 or outputs is None:
        return None
    control_inputs = found["time enter"].op.control_inputs
    ends = found["scatter"].op, found["input flow"].op
    return Loop(layers, found["inputs"], outputs, found.get("lengths"), product, *ends, control_inputs)


def find(graph: Graph) -> List[Loop]:
    """Loops inside other loops are left out."""
    members: Dict[bytes, List[Op]] = collections.defaultdict(list)
    flow = Flow(graph.get_operations())
    frames = {member: flow.loops_around(member) for member in flow}
    for member in graph.get_operations():
        if frames.get(member):
            members[frames[member][0]].append(member)
    flat = (ops for ops in members.values() if all(len(frames[member]) == 1 for member in ops))
    return [loop for loop in map(_recognise, flat) if loop is not None]
