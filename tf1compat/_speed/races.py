"""Whether a step gives the same results in whichever order its ops are run."""

import re
from typing import Any, Dict, List, Optional, Sequence, Set

from tf1compat._graph.walks import reachable
from tf1compat._speed import graphs

#: A larger step is not analysed. Its threads cost little beside its work.
MOST_OPS = 3000
_WRITES = re.compile(r"(Resource)?(Sparse)?Apply|Assign|(Resource)?(Scatter|CountUpTo|StridedSliceAssign)")
_READS = re.compile(r"ReadVariableOp|ResourceGather|VariableShape|Assert$|CheckNumerics")
# Stateless by their definition, but they loop, call functions, or wait on the world.
_OPAQUE = re.compile(r".*(Enter|PyFunc|Call|If|Case|While|File|Queue|Table|Reader|Barrier|Print|Save|Restore|Debug)")
# The output of these may be the very buffer of the variable that they read.
_PASSES_ON = re.compile(r"(Ref)?(Identity|Switch|Merge)|Reshape|Squeeze|ExpandDims|StopGradient|(Strided)?Slice$")


def _is_understood(op: Any) -> bool:
    if op.type in graphs.VARIABLES or _WRITES.match(op.type) or _READS.match(op.type) or graphs.RANDOM.match(op.type):
        return "Queue" not in op.type
    return not (op.op_def.is_stateful or _OPAQUE.match(op.type))


def _ancestry(sources: Dict[Any, List[Any]], bits: Dict[Any, int]) -> Dict[Any, int]:
    """For each op, the bits of itself and of every op that must run before it."""
    ancestry: Dict[Any, int] = {}
    waiting = list(sources)
    while waiting:
        op = waiting[-1]
        unknown = [source for source in sources[op] if source not in ancestry]
        if unknown:
            waiting += unknown
            continue
        ancestry[waiting.pop()] = bits[op]
        for source in sources[op]:
            ancestry[op] |= ancestry[source]
    return ancestry


def _writes(op: Any, holders: Set[Any]) -> bool:
    """Whether `op` changes the variable that `holders` hold, as opposed to reading it for another's update."""
    if not _WRITES.match(op.type):
        return False
    return any(
        tensor.op in holders and (argument.is_ref or tensor.dtype.name == "resource")
        for tensor, argument in zip(op.inputs, op.op_def.input_arg)
    )


def _understood_sources(fetched: Sequence[Any], fed: Sequence[Any]) -> Optional[Dict[Any, List[Any]]]:
    """The step's ops, each with those it waits for."""
    given = {tensor.name for tensor in fed}
    sources: Dict[Any, List[Any]] = {}
    waiting = [getattr(element, "op", element) for element in fetched]
    while waiting:
        op = waiting.pop()
        if op not in sources:
            if len(sources) >= MOST_OPS or op.type.endswith("NextIteration") or not _is_understood(op):
                return None
            sources[op] = [tensor.op for tensor in op.inputs if tensor.name not in given] + op.control_inputs
            waiting += sources[op]
    return sources


def is_order_free(fetched: Sequence[Any], fed: Sequence[Any]) -> bool:
    """True only if every use of a variable that the step changes is ordered against each change."""
    sources = _understood_sources(fetched, fed)
    if sources is None:
        return False
    bits = {op: 1 << number for number, op in enumerate(sources)}
    ancestry = _ancestry(sources, bits)
    returned = {element.op for element in fetched if hasattr(element, "dtype")}

    def users(op: Any) -> List[Any]:
        return [user for tensor in op.outputs for user in tensor.consumers() if user in sources]

    def sharers(op: Any) -> List[Any]:
        return [user for user in users(op) if _PASSES_ON.match(user.type) or _writes(user, {op})]

    for variable in (op for op in sources if op.type in graphs.VARIABLES):
        holders = reachable([variable], sharers)
        touching = {user for holder in holders for user in users(holder)}
        for writer in (op for op in touching if _writes(op, holders)):
            if not all(ancestry[op] & bits[writer] or ancestry[writer] & bits[op] for op in touching):
                return False
            if not all(ancestry[op] & bits[writer] for op in holders & returned):
                return False
    return True
