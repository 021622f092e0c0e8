"""Which ops read and write a variable.

Reading a resource variable takes a value. Reading a ref variable only takes a view of its buffer,
so the real reader is the first op that computes something from the view.
"""

from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

from tf1compat._backend import tf
from tf1compat._graph.flow import BACK_EDGES, ENTERS, EXITS, MERGES, SWITCHES, Condition, Conditions, Flow
from tf1compat._graph.functions import CALLERS, LOOPS, SHAPE_READERS, Library, writes_resource

VARIABLES = frozenset({"Variable", "VariableV2", "VarHandleOp"})
_FORWARDERS = SWITCHES | {"Identity", "RefIdentity", "IdentityN"}
_CARRIERS = _FORWARDERS | MERGES | ENTERS | EXITS | BACK_EDGES
# Kernels that can hand on the buffer of their first input.
_VIEWS = frozenset(
    "Bitcast BroadcastTo CheckNumerics EnsureShape ExpandDims PlaceholderWithDefault PreventGradient Print "
    "Reshape Slice SplitV Squeeze StopGradient StridedSlice Unpack".split()
)
_REF_INPUTS: Dict[str, Set[int]] = {}


class Access(NamedTuple):
    op: Any
    conditions: Conditions


class Use(NamedTuple):
    """An input of `op` at which the whole variable arrives, with the reads and writes behind it."""

    op: Any
    position: int
    reads: List[Access]
    writes: List[Access]


def _ref_inputs(op: Any) -> Set[int]:
    kind = op.type
    if kind not in _REF_INPUTS:
        passive = kind in _CARRIERS or kind in SHAPE_READERS
        arguments = () if passive else op.op_def.input_arg
        _REF_INPUTS[kind] = {index for index, argument in enumerate(arguments) if argument.is_ref}
    return _REF_INPUTS[kind]


def variable_behind(tensor: Any) -> Optional[Any]:
    """The variable op of which the tensor is the handle or the reference."""
    while tensor.op.type not in VARIABLES:
        op = tensor.op
        if op.type == "IdentityN" or op.type in LOOPS:
            tensor = op.inputs[tensor.value_index]
        elif op.type in _CARRIERS or 0 in _ref_inputs(op):
            tensor = op.inputs[0]
        else:
            return None
    return tensor.op


def handles(op: Any) -> List[Tuple[int, Any]]:
    """Each (input index, variable op) for the resource variables that an op takes."""
    found = [(index, variable_behind(t)) for index, t in enumerate(op.inputs) if t.dtype == tf.resource]
    return [(index, variable) for index, variable in found if variable is not None]


def written_variables(op: Any, library: Library) -> List[Any]:
    """The variable ops that `op` changes."""
    if writes_resource(op.type):
        return [variable for _, variable in handles(op)]
    if op.type in CALLERS:
        node = op.node_def
        return [v for index, v in handles(op) if any(effect.writes for effect in library.effects(node, index))]
    behind = (variable_behind(op.inputs[index]) for index in sorted(_ref_inputs(op)))
    return [variable for variable in behind if variable is not None]


def uses(variable: Any, flow: Flow, library: Library) -> List[Use]:
    """Every use of a variable op among the ops of `flow`."""
    found = []
    whole = [variable.outputs[0]]
    while whole:
        for op, index in flow.consumers(whole.pop()):
            if op.type in _FORWARDERS and (index == 0 or op.type == "IdentityN"):
                whole += _aliases(op, index)
            elif index in _ref_inputs(op):
                found.append(Use(op, index, [], [Access(op, flow.conditions[op])]))
                whole += _aliases(op, index)
            else:
                found.append(_follow(op, index, flow, library))
    return found


def _aliases(op: Any, index: int) -> List[Any]:
    """The outputs that share the buffer or the handle at input `index`."""
    kind = op.type
    if kind == "IdentityN" or (kind in LOOPS and op.inputs[index].dtype == tf.resource):
        return [op.outputs[index]]
    if kind in MERGES:
        return op.outputs[:1]
    if index == 0 and index in _ref_inputs(op):
        return [tensor for tensor in op.outputs if tensor.dtype != tensor.dtype.base_dtype]
    if (index == 0 and (kind in _CARRIERS or kind in _VIEWS)) or (index == 1 and kind == "Split"):
        return list(op.outputs)
    return []


def shares_buffer(op: Any) -> bool:
    """Whether the op's outputs can be its first input's own buffer."""
    return bool(len(op.inputs) and _aliases(op, 0))


def _follow(first: Any, first_index: int, flow: Flow, library: Library) -> Use:
    use = Use(first, first_index, [], [])
    entry = flow.conditions_of(first.inputs[first_index])
    seen = set()
    stack = [(first, first_index)]
    while stack:
        op, index = edge = stack.pop()
        if edge in seen or op.type in SHAPE_READERS:
            continue
        seen.add(edge)
        conditions = entry | flow.conditions[op]
        aliases = _aliases(op, index)
        is_handle = op.inputs[index].dtype == tf.resource
        if is_handle and op.type in CALLERS:
            for writes, branch in {(effect.writes, effect.branch) for effect in library.effects(op.node_def, index)}:
                inside = conditions if branch is None else conditions | {Condition.of(op.inputs[0], branch)}
                (use.writes if writes else use.reads).append(Access(op, inside))
        elif (is_handle and writes_resource(op.type)) or index in _ref_inputs(op):
            use.writes.append(Access(op, flow.conditions[op]))
        elif not aliases:
            use.reads.append(Access(op, conditions))
        for tensor in aliases:
            stack += flow.consumers(tensor)
    return use
