"""Which ops read and write a variable.

Reading a resource variable takes a value. Reading a ref variable only takes a view of its buffer,
so the real reader is the first op that computes something from the view.
"""

from typing import Dict, List, NamedTuple, Optional, Set, Tuple

from tf1compat._backend import tf
from tf1compat._graph.flow import Condition, Conditions, Flow
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import (
    CALLERS,
    CARRIERS,
    FORWARDERS,
    IDLE_VIEWS,
    LOOPS,
    MERGES,
    SHAPE_READERS,
    VARIABLES,
    VIEWS,
    writes_resource,
)
from tf1compat._types import Op, Tensor

_REF_INPUTS: Dict[str, Set[int]] = {}


class Access(NamedTuple):
    op: Op
    conditions: Conditions


class Use(NamedTuple):
    """An input of `op` at which the whole variable arrives, with the reads and writes behind it."""

    op: Op
    position: int
    reads: List[Access]
    writes: List[Access]


def _ref_inputs(op: Op) -> Set[int]:
    kind = op.type
    if kind not in _REF_INPUTS:
        passive = kind in CARRIERS or kind in SHAPE_READERS
        arguments = () if passive else op.op_def.input_arg
        _REF_INPUTS[kind] = {index for index, argument in enumerate(arguments) if argument.is_ref}
    return _REF_INPUTS[kind]


def variable_behind(tensor: Tensor) -> Optional[Op]:
    """The variable op of which the tensor is the handle or the reference."""
    while tensor.op.type not in VARIABLES:
        op = tensor.op
        if op.type == "IdentityN" or op.type in LOOPS:
            tensor = op.inputs[tensor.value_index]
        elif op.type in CARRIERS or 0 in _ref_inputs(op):
            tensor = op.inputs[0]
        else:
            return None
    return tensor.op


def handles(op: Op) -> List[Tuple[int, Op]]:
    """Each (input index, variable op) for the resource variables that an op takes."""
    found = [(index, variable_behind(t)) for index, t in enumerate(op.inputs) if t.dtype == tf.resource]
    return [(index, variable) for index, variable in found if variable is not None]


def written_variables(op: Op, library: Library) -> List[Op]:
    """The variable ops that `op` changes."""
    if writes_resource(op.type):
        return [variable for _, variable in handles(op)]
    if op.type in CALLERS:
        node = op.node_def
        return [v for index, v in handles(op) if any(effect.writes for effect in library.effects(node, index))]
    behind = (variable_behind(op.inputs[index]) for index in sorted(_ref_inputs(op)))
    return [variable for variable in behind if variable is not None]


def uses(variable: Op, flow: Flow, library: Library) -> List[Use]:
    """Every use of a variable op among the ops of `flow`."""
    found = []
    whole = [variable.outputs[0]]
    while whole:
        for op, index in flow.consumers(whole.pop()):
            if op.type in FORWARDERS and (index == 0 or op.type == "IdentityN"):
                whole += _aliases(op, index)
            elif index in _ref_inputs(op):
                found.append(Use(op, index, [], [Access(op, flow.conditions[op])]))
                whole += _aliases(op, index)
            else:
                found.append(_follow(op, index, flow, library))
    return found


def touches(variable: Op, flow: Flow, library: Library) -> List[Use]:
    """Like `uses`, but each op that may get hold of the variable's buffer counts as reading it."""
    return [_follow(op, index, flow, library, is_wary=True) for op, index in flow.consumers(variable.outputs[0])]


def _aliases(op: Op, index: int) -> List[Tensor]:
    """The outputs that share the buffer or the handle at input `index`."""
    kind = op.type
    if kind == "IdentityN" or (kind in LOOPS and op.inputs[index].dtype == tf.resource):
        return [op.outputs[index]]
    if kind in MERGES:
        return op.outputs[:1]
    if index == 0 and index in _ref_inputs(op):
        return [tensor for tensor in op.outputs if tensor.dtype != tensor.dtype.base_dtype]
    if (index == 0 and (kind in CARRIERS or kind in VIEWS)) or (index == 1 and kind == "Split"):
        return list(op.outputs)
    return []


def shares_buffer(op: Op) -> bool:
    """Whether the op's outputs can be its first input's own buffer."""
    return bool(len(op.inputs) and _aliases(op, 0))


def possible_aliases(op: Op, index: int) -> List[Tensor]:
    """`_aliases`, and the output of a kernel that may find nothing to do."""
    if op.type not in IDLE_VIEWS:
        return _aliases(op, index)
    given, made = op.inputs[index], op.outputs[0]
    sizes = {given.shape.num_elements(), made.shape.num_elements()} - {None}
    return [made] if given.dtype.base_dtype == made.dtype and len(sizes) < 2 else []


def _follow(first: Op, first_index: int, flow: Flow, library: Library, is_wary: bool = False) -> Use:
    use = Use(first, first_index, [], [])
    entry = flow.conditions_of(first.inputs[first_index])
    seen = set()
    stack = [(first, first_index)]
    while stack:
        op, index = edge = stack.pop()
        if edge in seen or (op.type in SHAPE_READERS and not is_wary):
            continue
        seen.add(edge)
        conditions = entry | flow.conditions[op]
        aliases = possible_aliases(op, index) if is_wary else _aliases(op, index)
        is_handle = op.inputs[index].dtype == tf.resource
        if is_handle and op.type in CALLERS:
            for writes, branch in {(effect.writes, effect.branch) for effect in library.effects(op.node_def, index)}:
                inside = conditions if branch is None else conditions | {Condition.of(op.inputs[0], branch)}
                (use.writes if writes else use.reads).append(Access(op, inside))
        elif (is_handle and writes_resource(op.type)) or index in _ref_inputs(op):
            use.writes.append(Access(op, flow.conditions[op]))
        elif not aliases or (is_wary and not is_handle):
            use.reads.append(Access(op, conditions))
        for tensor in aliases:
            stack += flow.consumers(tensor)
    return use
