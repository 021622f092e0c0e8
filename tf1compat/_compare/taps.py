"""Writes down every tensor of a session call that leads to one value. This runs in the reference interpreter too.

For each such call, `trace-N.json` holds the graph and `tensors.bin` the numbers.
"""

import functools
import json
import os
import re
import threading

import numpy as np

if __package__:
    from . import calls, follower, probes, releases, sums, watcher
else:
    import calls  # type: ignore[no-redef]
    import follower  # type: ignore[no-redef]
    import probes  # type: ignore[no-redef]
    import releases  # type: ignore[no-redef]
    import sums  # type: ignore[no-redef]
    import watcher  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, List, Optional, Set, Tuple  # noqa: F401

    from tf1compat._types import Graph, Op, Session, Tensor  # noqa: F401

    Json = Dict[str, Any]

#: A larger tensor is compared by so many sums of its elements, with random signs. Those keep the length of any error.
SUMS = 256
#: To have two values to show, a tensor is kept whole while there is room, and a sample of it after that.
_MOST_WHOLE, _ROOM, _SAMPLE = 2**22, 2**28, 256
#: How often one tensor in a loop is written down, and how many calls are.
_MOST_RUNS, _MOST_CALLS = 1000, watcher.MOST_CALLS_BETWEEN_STEPS + 1
_CHUNK = 2**15
_SIGNS = np.random.RandomState(0).randint(2, size=2 * _CHUNK) * 2.0 - 1
#: These only hand a value on.
_CARRIES = re.compile(r"(Ref)?(Enter|Exit|Identity|Merge|NextIteration|Switch)$|IdentityN|LoopCond|Stack|StopGradient")
#: These may hand on a variable's own buffer, which the step changes while we look at it.
_MAY_SHARE = frozenset(
    "AddN Bitcast BroadcastTo Cast CheckNumerics ConcatV2 EnsureShape ExpandDims Pack PlaceholderWithDefault "
    "PreventGradient Print ReadVariableOp Reshape Slice Split SplitV Squeeze StridedSlice Tile Transpose Unpack".split()
)
#: A TensorArray's "flow" is a number that means nothing, and only puts reads after writes. Gradients add flows up.
_MAKES_FLOW = re.compile(r"TensorArray(Grad(WithShape)?|Scatter|Split|Write)?(V\d)?$")
_MIXES_FLOWS = ("Add", "AddN", "AddV2", "ZerosLike")
_DIFFERENTIATES = ("gradients_impl.py", "gradients_util.py")
_MOST_FUNCTIONS = 8


def _signed_sums(flat):
    # type: (np.ndarray) -> Tuple[np.ndarray, int]
    """Those of the finite elements, and how many others there are. Tensors wait in memory for this, so it is quick."""
    totals, others = np.zeros(SUMS), 0
    for number, start in enumerate(range(0, flat.size, _CHUNK)):
        chunk = flat[start : start + _CHUNK].astype("float64")
        if chunk.size % SUMS:
            chunk = np.append(chunk, np.zeros(-chunk.size % SUMS))
        if not np.isfinite(chunk.sum()):
            others += int(np.count_nonzero(~np.isfinite(chunk)))
            chunk[~np.isfinite(chunk)] = 0
        signs = _SIGNS[number % _CHUNK :][: chunk.size]
        totals += np.einsum("ij,ij->j", chunk.reshape(-1, SUMS), signs.reshape(-1, SUMS))
    return totals, others


class _Store(object):
    """Numbers go to the file as they are computed, so that a step takes little more memory than it does untraced."""

    def __init__(self, path):
        # type: (str) -> None
        self._file, self._lock = open(path, "ab"), threading.Lock()

    def _put(self, array):
        # type: (np.ndarray) -> int
        offset = self._file.tell()
        self._file.write(np.ascontiguousarray(array).tobytes())
        return offset

    def add(self, runs, value):
        # type: (List[Json], np.ndarray) -> None
        if len(runs) >= _MOST_RUNS:
            return
        flat = np.ravel(value)
        flat = flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat
        with self._lock:
            is_whole = flat.size <= SUMS or (flat.size <= _MOST_WHOLE and self._file.tell() < _ROOM)
            stride = 1 if is_whole else flat.size // _SAMPLE
            run = {"shape": [int(n) for n in np.shape(value)], "size": flat.size, "dtype": flat.dtype.str}
            run.update(stride=stride, offset=self._put(flat[::stride]))
            if flat.size > SUMS:
                totals, others = _signed_sums(flat)
                run.update(sums=self._put(totals), not_finite=others)
            self._file.flush()
            runs.append(run)


def _site(op):
    # type: (Op) -> Json
    """The user's lines that made an op, from the outside in. A gradient has those of the op that it belongs to."""
    frames = follower.frames_of(op.traceback)
    starts = [number for number, frame in enumerate(frames) if frame[0].endswith(_DIFFERENTIATES)]
    forward = op._original_op
    if forward is not None:
        site = _site(sums.origin(forward))
        # A gradient function of the user's own.
        own = [frame[:2] for frame in frames[starts[-1] if starts else len(frames) :] if follower.is_users(frame[0])]
        return dict(site, lines=site["lines"] + own, gradient_of=site["gradient_of"] or sums.origin(forward).type)
    users = [number for number, frame in enumerate(frames) if follower.is_users(frame[0])]
    inner = frames[users[-1] + 1 :] if users else []
    return {
        "lines": [frames[number][:2] for number in users],
        "functions": [frame[2] for frame in inner[:_MOST_FUNCTIONS]],
        "gradient_of": None,
        # The sums and counters with which gradients are put together belong to no line.
        "is_glue": bool(starts) and (not users or users[-1] < starts[-1]),
    }


class _Trace(object):
    """The tensors on which some results of one call depend."""

    def __init__(self, ops, fed):
        # type: (Set[Op], Set[str]) -> None
        self._fed, self._pushes = fed, {}  # type: Set[str], Dict[Op, List[Tensor]]
        self._flows, self._shared = set(), set()  # type: Set[str], Set[str]
        for op in sorted(ops, key=lambda op: op._id):
            self._classify(op)
        self.nodes = {}  # type: Dict[str, Json]

    def _classify(self, op):
        # type: (Op) -> None
        names, carries = [tensor.name for tensor in op.inputs], bool(_CARRIES.match(op.type))
        if op.type.startswith("StackPush"):
            self._pushes.setdefault(self._stack_of(op), []).append(op.inputs[1])
        is_flow = _MAKES_FLOW.match(op.type) or ((carries or op.type in _MIXES_FLOWS) and self._flows & set(names))
        is_shared = (carries or op.type in _MAY_SHARE) and self._shared & set(names)
        for tensor in op.outputs:
            if is_flow:
                self._flows.add(tensor.name)
            if is_shared or op.type == "VarHandleOp" or tensor.dtype.name.endswith("_ref"):
                self._shared.add(tensor.name)

    @staticmethod
    def _stack_of(op):
        # type: (Op) -> Op
        while op.type not in ("Stack", "StackV2") and op.inputs:
            op = op.inputs[0].op
        return op

    def _is_watched(self, tensor):
        # type: (Tensor) -> bool
        if not calls.is_numeric(tensor.dtype) or tensor.dtype.name == "bfloat16" or _CARRIES.match(tensor.op.type):
            return False
        is_scratch = tensor.op.type.startswith(("FusedBatchNorm", "CudnnRNN")) and tensor.value_index > 2
        return not (is_scratch or tensor.name in self._flows or tensor.name in self._shared)

    def _inputs(self, op, output=0):
        # type: (Op, int) -> List[Tensor]
        if op.type == "IdentityN":
            return [op.inputs[output]]
        if op.type.startswith("StackPop"):
            return self._pushes.get(self._stack_of(op), [])
        # A constant in a branch hangs on the condition.
        before = [other.inputs[0] for other in op.control_inputs if other.type == "Identity"]
        return list(op.inputs) + [tensor for tensor in before if tensor.op.type == "Switch"]

    def sources(self, tensors):
        # type: (Iterable[Tensor]) -> List[Tensor]
        """The nearest tensors that are watched, from these upwards."""
        found, seen, waiting = [], set(), list(tensors)[::-1]  # type: List[Tensor], Set[str], List[Tensor]
        while waiting:
            tensor = waiting.pop()
            if tensor.name not in seen and tensor.name not in self._fed:
                seen.add(tensor.name)
                if self._is_watched(tensor):
                    found.append(tensor)
                else:
                    waiting += self._inputs(tensor.op, tensor.value_index)[::-1]
        return found

    def add(self, name, op, inputs):
        # type: (str, Op, List[Tensor]) -> None
        context = op._control_flow_context
        loop = context and context.GetWhileContext()
        node = dict(_site(op), name=op.name, type=op.type, order=op._id, loop=loop.name if loop else None)
        node.update(inputs=[tensor.name for tensor in inputs], runs=[])
        self.nodes[name] = node

    def add_result(self, op, inputs):
        # type: (Op, Iterable[Tensor]) -> List[Tensor]
        """Makes `op` the node "result". Returns the tensors to watch."""
        waiting = self.sources(inputs)
        self.add("result", op, waiting)
        watched = []
        while waiting:
            tensor = waiting.pop()
            if tensor.name not in self.nodes:
                above = self.sources(self._inputs(sums.origin(tensor.op)))
                self.add(tensor.name, sums.origin(tensor.op), above)
                watched.append(tensor)
                waiting += above
        return watched


def serialize_new_loops(graph):
    # type: (Graph) -> None
    """So that a tensor's values come in their order. To be called before a session has seen the loops."""
    for op in probes.new_ops(graph, "loops"):
        if op.type in ("Enter", "RefEnter"):
            op._set_attr("parallel_iterations", releases.tensorflow().AttrValue(i=1))


class Taps(object):
    def __init__(self, folder, variable, read):
        # type: (str, str, Callable[[Session], Optional[np.ndarray]]) -> None
        """`read` gives the value of the variable that is named."""
        self._folder, self._variable, self._read = folder, variable, read
        self._store, self._traced = _Store(os.path.join(folder, "tensors.bin")), 0

    def _taps_on(self, tensor, node):
        # type: (Tensor, Json) -> List[Op]
        taps = [probes.attach(functools.partial(self._store.add, node["runs"]), [tensor])]
        if sums.may_be_long(tensor.op):
            taps.append(sums.when_long(tensor.op, lambda: node.update(is_long_sum=True)))
        return taps

    def run(self, call, labels, run):
        # type: (calls.Call, List[str], Callable[[List[Op]], Tuple[Any, Any]]) -> Tuple[Any, Any]
        """Makes the call with `run(more ops)`. It is traced if it writes the variable or fetches one of `labels`."""
        fed = {tensor.name for tensor, _ in call.feeds}
        ops = calls.upstream([getattr(one, "op", one) for one in call.elements if one.name not in fed], fed)
        fetched = [tensor for label, _, tensor in call.values if label in labels][:1]
        writers = calls.writers_of(self._variable, ops)
        if not (fetched or writers) or self._traced >= _MOST_CALLS:
            return run([])
        trace = _Trace(ops, fed)
        inputs = [sums.exact(tensor) for tensor in fetched] or [tensor for op in writers for tensor in op.inputs]
        watched = trace.add_result(fetched[0].op if fetched else writers[-1], inputs)
        taps = [tap for tensor in watched for tap in self._taps_on(tensor, trace.nodes[tensor.name])]
        before = None if fetched else self._read(call.session)
        result = run(taps)
        if fetched:
            value = next(array for label, _, array in call.outputs(result[0]) if label in labels)
        else:
            value = self._read(call.session)
        if value is not None:
            is_change = before is not None and before.shape == value.shape and value.dtype.kind in "fc"
            self._store.add(trace.nodes["result"]["runs"], value - before if is_change else value)
        self._traced += 1
        with open(os.path.join(self._folder, "trace-{}.json".format(self._traced)), "w") as file:
            json.dump({"trains": call.trains, "folder": os.getcwd(), "nodes": trace.nodes}, file)
        return result
