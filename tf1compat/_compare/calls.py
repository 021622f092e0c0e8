"""What a session call fetches, feeds and does to the variables. This runs in the reference interpreter too."""

import json
import re
import sys
import weakref
import zlib

import numpy as np

if __package__:
    from . import releases
else:
    import releases  # type: ignore[no-redef]

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, Iterator, List, MutableMapping, Optional, Set, Tuple  # noqa: F401

_BYTES_READ_AT_ONCE = 2**26
_OPTIMIZER_KERNEL = re.compile(r"(Resource)?(Sparse)?Apply[A-Z]")
_INCREMENT = re.compile(r"Assign(Add|Sub)|(Resource)?Scatter(Nd)?(Add|Sub)")
_WRITE = re.compile(r"Assign|(Resource)?(Scatter|(Sparse)?Apply|CountUpTo|StridedSliceAssign)")
_GRADIENT_SCOPE = re.compile(r"(^|/)(gradients|gradient_tape)(_\d+)?/")
_PASSES_VARIABLE_ON = re.compile(r"(Ref)?(Enter|Exit|Identity|Merge|Switch)$")
# The most that some ops do towards training.
_NOTHING, _GRADIENTS, _INCREMENTS, _OPTIMIZES = range(4)
#: Each recorded call names the rule by which it is a step or not. Those of release 0.1.0 name none.
STEP_RULE = 2
_CALLS_FUNCTION = ("Case", "If", "StatefulPartitionedCall", "While")
_READS = ("Identity", "ReadVariableOp", "VarHandleOp", "VariableV2")
_OPAQUE_STRING = re.compile(r".*Summary|IteratorToStringHandle|GetSessionHandle|Save")
# TensorFlow's own housekeeping, which varies with the release and with the clock.
_HOUSEKEEPING_MODULES = ("basic_session_run_hooks", "saver", "session_manager")
_HOUSEKEEPING_FUNCTIONS = (
    "_initialize_variables",
    "after_create_session",
    "after_run",
    "before_run",
    "end",
    "get_session",
)
_TEXT = (str, type(b"".decode()))


def _components(element):
    # type: (Any) -> Optional[List[Any]]
    """The tensors of a sparse tensor or of slices, in the order of the tuple that stands for their values."""
    if isinstance(element, releases.tensorflow().SparseTensor):
        return [element.indices, element.values, element.dense_shape]
    if isinstance(element, releases.tensorflow().IndexedSlices):
        return [part for part in (element.values, element.indices, element.dense_shape) if part is not None]
    return None


def _fetched(graph, fetches, path=()):
    # type: (Any, Any, Tuple[Any, ...]) -> List[Tuple[Tuple[Any, ...], Any]]
    """(the keys that lead to its result, tensor or op) for each fetch."""
    parts = _components(fetches) or fetches
    if hasattr(parts, "__attrs_attrs__"):
        return [(path + (None,), leaf) for _, leaf in _fetched(graph, releases.private("util.nest").flatten(parts))]
    if isinstance(parts, (list, tuple)) or hasattr(parts, "items"):
        keyed = parts.items() if hasattr(parts, "items") else enumerate(parts)
        return [leaf for key, part in keyed for leaf in _fetched(graph, part, path + (key,))]
    return [(path, graph.as_graph_element(fetches))]


def with_value(container, path, value):
    # type: (Any, Tuple[Any, ...], Any) -> Any
    """`container`, with `value` at the end of the keys `path`."""
    if not path:
        return value
    changed = list(container) if isinstance(container, tuple) else container
    changed[path[0]] = with_value(container[path[0]], path[1:], value)
    if isinstance(container, tuple):
        return getattr(type(container), "_make", type(container))(changed)
    return changed


def _label(path):
    # type: (Tuple[Any, ...]) -> Optional[str]
    """None for what a hook fetches: a monitored session files that under the hook itself."""
    keys = [getattr(key, "name", key) if hasattr(key, "graph") else key for key in path]
    return json.dumps(keys) if all(isinstance(key, _TEXT + (int,)) for key in keys) else None


def _fed(graph, feed_dict):
    # type: (Any, Any) -> List[Tuple[Any, Any]]
    """(tensor, value) for each feed, in the order in which the tensors were made."""
    pairs = []  # type: List[Tuple[Any, Any]]
    for key, value in releases.private("util.nest").flatten_dict_items(feed_dict or {}).items():
        parts = _components(key)
        pairs += zip(parts, value) if parts else [(graph.as_graph_element(key, allow_operation=False), value)]
    return sorted(pairs, key=lambda pair: (pair[0].op._id, pair[0].value_index))


def upstream(ops, fed=frozenset()):
    # type: (Iterable[Any], Any) -> Set[Any]
    """The ops that run for `ops`, when the tensors named in `fed` are."""
    found = set(ops)
    frontier = found
    while frontier:
        inputs = {tensor.op for op in frontier for tensor in op.inputs if tensor.name not in fed}
        frontier = inputs.union(*(op.control_inputs for op in frontier)) - found
        found |= frontier
    return found


def is_numeric(dtype):
    # type: (Any) -> bool
    return dtype.is_floating or dtype.is_integer or dtype.is_complex or dtype.is_bool


def _is_comparable(element):
    # type: (Any) -> bool
    if not hasattr(element, "dtype") or element.dtype.base_dtype.name != "string":
        return hasattr(element, "dtype") and is_numeric(element.dtype)
    return not any(_OPAQUE_STRING.match(op.type) for op in upstream([element.op]))


def as_array(value, dtype):
    # type: (Any, Any) -> Any
    """A value as it is stored. Strings become their checksums."""
    if dtype.base_dtype.name == "string":
        strings = np.asarray(value, object)
        return np.array([zlib.crc32(item) & 0xFFFFFFFF for item in strings.flat], "int64").reshape(strings.shape)
    array = np.asarray(value, dtype.as_numpy_dtype)
    return array.astype("float32") if dtype.base_dtype.name == "bfloat16" else array


#: For each graph: (the name of a tensor that was differentiated, the names of the ops that give its gradients).
_gradients = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, List[Tuple[str, Set[str]]]]


def noting_gradients(plain):
    # type: (Callable[..., Any]) -> Callable[..., Any]
    def differentiate(ys, *arguments, **options):
        # type: (Any, *Any, **Any) -> Any
        gradients = plain(ys, *arguments, **options)
        loss = ys[0] if isinstance(ys, (list, tuple)) and ys else ys
        if isinstance(loss, releases.tensorflow().Tensor):
            names = {gradient.op.name for gradient in gradients if hasattr(gradient, "op")}
            _gradients.setdefault(loss.graph, []).append((loss.name, names))
        return gradients

    return differentiate


# What a training step is: the rule of tf1compat/_graph/steps.py, to which one table of cases holds both.


def _is_gradient(op):
    # type: (Any) -> bool
    return op._original_op is not None or bool(_GRADIENT_SCOPE.search(op.name))


def _types_called(graph, node):
    # type: (Any, Any) -> Set[str]
    types = set()  # type: Set[str]
    for value in node.attr.values() if node.op in _CALLS_FUNCTION else ():
        for name in filter(None, [value.func.name] + [function.name for function in value.list.func]):
            function = graph._get_function(name)
            for inner in (getattr(function, "cached_definition", None) or function.definition).node_def:
                types |= _types_called(graph, inner) | {inner.op}
    return types


def _written_variable(op):
    # type: (Any) -> str
    while _WRITE.match(op.type) or _PASSES_VARIABLE_ON.match(op.type):
        op = op.inputs[0].op
    return op.name


def _is_variable(tensor):
    # type: (Any) -> bool
    return tensor.dtype.name.endswith(("_ref", "resource"))


def _writers(ops):
    # type: (Iterable[Any]) -> Set[Any]
    return {op for op in ops if _WRITE.match(op.type) and _is_variable(op.inputs[0])}


def writers_of(name, ops):
    # type: (str, Iterable[Any]) -> List[Any]
    """In the order they were made. An optimizer's kernel writes its slots too."""

    def writes(op):
        # type: (Any) -> bool
        targets = list(op.inputs)[: None if _OPTIMIZER_KERNEL.match(op.type) else 1]
        return any(_is_variable(tensor) and _written_variable(tensor.op) == name for tensor in targets)

    return sorted(filter(writes, _writers(ops)), key=lambda op: op._id)


def _training_by(graph, ops):
    # type: (Any, Set[Any]) -> int
    called = (_types_called(graph, op.node_def) for op in ops if op.type in _CALLS_FUNCTION)
    declared = {getattr(item, "op", item) for item in graph.get_collection("train_op")}
    if declared & ops or any(map(_OPTIMIZER_KERNEL.match, {op.type for op in ops}.union(*called))):
        return _OPTIMIZES
    variables = graph.get_collection("trainable_variables")
    weights = {variable.name.partition(":")[0] for variable in variables}
    initializers = {getattr(variable, "initializer", None) for variable in variables}
    updates = [op for op in _writers(ops) - initializers if _written_variable(op) in weights]
    if any(map(_is_gradient, upstream(updates))):
        return _OPTIMIZES
    if any(_INCREMENT.match(op.type) for op in updates):
        return _INCREMENTS
    return _GRADIENTS if any(map(_is_gradient, ops)) else _NOTHING


#: For each graph: (its version, what all its ops did towards training then).
_whole_graphs = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Tuple[int, int]]


def _training_in(graph):
    # type: (Any) -> int
    version, training = _whole_graphs.get(graph, (-1, _NOTHING))
    if training < _OPTIMIZES and version != graph.version:
        _whole_graphs[graph] = _, training = graph.version, _training_by(graph, set(graph.get_operations()))
    return training


def _frames():
    # type: () -> Iterator[Tuple[str, str]]
    """(module, function) for each caller."""
    frame = sys._getframe()  # type: Any
    while frame is not None:
        yield str(frame.f_globals.get("__name__")), frame.f_code.co_name
        frame = frame.f_back


def _is_training_step(graph, training):
    # type: (Any, int) -> bool
    if training in (_NOTHING, _OPTIMIZES):
        return training == _OPTIMIZES
    is_for_scipy = training == _GRADIENTS and any(module.startswith("scipy.optimize.") for module, _ in _frames())
    return is_for_scipy or training >= _training_in(graph)


def _was_training_step(graph, ops, has_gradients, writes):
    # type: (Any, Set[Any], bool, bool) -> bool
    """The rule of release 0.1.0, by which its records are followed."""
    declared = {getattr(item, "op", item) for item in graph.get_collection("train_op")}
    if declared & ops or any(_OPTIMIZER_KERNEL.match(op.type) for op in ops) or (has_gradients and writes):
        return True
    if has_gradients:
        applied = {op.name for op in upstream(op for op in graph.get_operations() if _WRITE.match(op.type))}
        return not any(gradients & applied for _, gradients in _gradients[graph])
    weights = {variable.op for variable in graph.get_collection("trainable_variables")}
    has_optimizer = declared or _gradients.get(graph)
    return not has_optimizer and any(_INCREMENT.match(op.type) and op.inputs[0].op in weights for op in ops)


class Plan(object):
    """What running some fetches with some feeds does."""

    def __init__(self, graph, elements, fed, step_rule):
        # type: (Any, List[Any], Set[str], int) -> None
        ops = upstream([getattr(element, "op", element) for element in elements if element.name not in fed], fed)
        names = {op.name for op in ops}
        losses = [loss for loss, gradients in _gradients.get(graph, ()) if gradients & names]
        self.writes = any(_WRITE.match(op.type) or op.type in _CALLS_FUNCTION for op in ops)
        #: Whether it stores gradients. If it is no step, it is recorded all the same, for the sake of its feeds.
        self.accumulates = self.writes and bool(losses)
        if step_rule == STEP_RULE:
            self.training = _training_by(graph, upstream(getattr(element, "op", element) for element in elements))
        else:
            self.training = _OPTIMIZES if _was_training_step(graph, ops, bool(losses), self.writes) else _NOTHING
        #: The variables, if the call only reads some. Libraries do that in an order that varies with the release.
        self.reads = sorted(op.name for op in ops if not op.inputs) if all(op.type in _READS for op in ops) else []
        self.comparable = [_is_comparable(element) for element in elements]
        #: The name of the loss, if fetching it as well changes nothing.
        self.loss = None  # type: Optional[str]
        if self.training and losses and losses[-1] not in fed:
            loss = graph.get_tensor_by_name(losses[-1])
            added = (op for op in upstream([loss.op], fed) - ops if "Var" not in op.type)
            # Old releases leave the definition out of a constant.
            is_pure = not any(op.type == "Placeholder" or (op.op_def and op.op_def.is_stateful) for op in added)
            if graph.is_fetchable(loss) and is_pure:
                self.loss = loss.name


class Call(object):
    """One call of a session."""

    _plans = weakref.WeakKeyDictionary()  # type: MutableMapping[Any, Dict[Any, Plan]]

    def __init__(self, session, fetches, feed_dict, step_rule=STEP_RULE):
        # type: (Any, Any, Any, int) -> None
        self.session, graph = session, session.graph
        leaves = _fetched(graph, fetches)
        self.elements = [element for _, element in leaves]
        self.feeds = _fed(graph, feed_dict)
        # Now, so that a feed that is no array of its type counts among the script's mistakes.
        numeric = [(tensor, value) for tensor, value in self.feeds if is_numeric(tensor.dtype)]
        #: (tensor, array) for each numeric feed. Strings are paths and handles, which belong to their own run.
        self.inputs = [(one, as_array(value, one.dtype)) for one, value in numeric if not hasattr(value, "handle")]
        key = tuple(element.name for _, element in leaves), frozenset(tensor.name for tensor, _ in self.feeds)
        plans = self._plans.setdefault(graph, {})
        if key not in plans:
            plans[key] = Plan(graph, self.elements, set(key[1]), step_rule)
        self.plan = plans[key]
        self.trains = _is_training_step(graph, self.plan.training)
        #: (label, path, tensor) for each result that is compared.
        self.values = [
            (_label(path), path, element)
            for (path, element), is_comparable in zip(leaves, self.plan.comparable)
            if is_comparable and _label(path)
        ]

    def labels(self):
        # type: () -> List[str]
        """What tells this call from another kind. Not the tensors' names: releases number those differently."""
        return sorted(label or "" for label, _, _ in self.values) + self.plan.reads

    def outputs(self, result):
        # type: (Any) -> Iterator[Tuple[Any, Any, Any]]
        """(label, tensor, array) for each value in `result`."""
        for label, path, tensor in self.values:
            value = result
            for key in path:
                value = value[key]
            yield label, tensor, as_array(value, tensor.dtype)

    def loss(self, result, added):
        # type: (Any, Any) -> Optional[List[Any]]
        """[name, value]: what was differentiated or, failing that, the first fetched number."""
        if added is not None and np.size(added):
            return [self.plan.loss, float(np.mean(np.real(added)))]
        numbers = (item for item in self.outputs(result) if item[1].dtype.is_floating and item[2].size == 1)
        return next(([tensor.name, float(array.sum())] for _, tensor, array in numbers), None)


def is_housekeeping():
    # type: () -> bool
    return any(
        module.rpartition(".")[2] in _HOUSEKEEPING_MODULES or function in _HOUSEKEEPING_FUNCTIONS
        for module, function in _frames()
        if module.startswith(("tensorflow", "tf_keras.", "keras.", "tf1compat._legacy."))
    )


# Variables


def variable_groups(graph):
    # type: (Any) -> List[List[Any]]
    """The graph's variables in the order they were made, in groups that are small enough to hold at once."""
    listed = graph.get_collection("variables") + graph.get_collection("trainable_variables")
    parts = [part for variable in listed for part in getattr(variable, "_values", None) or [variable]]
    groups, room = [], 0  # type: List[List[Any]], int
    for variable in sorted({part.op: part for part in parts}.values(), key=lambda part: part.op._id):
        size = variable.shape.num_elements() or 0
        if is_numeric(variable.dtype) or variable.dtype.base_dtype.name == "string":
            if not groups or 4 * size > room:
                groups.append([])
                room = _BYTES_READ_AT_ONCE
            groups[-1].append(variable)
            room -= 4 * size
    return groups


def read_variables(session, variables):
    # type: (Any, List[Any]) -> List[Tuple[Any, Any]]
    """(variable, array) for those that are initialized. No op is made for it: on 1.15 that would shift the seeds."""
    errors = releases.tensorflow().errors
    try:
        values = session.run(variables)
    except (errors.FailedPreconditionError, errors.NotFoundError):
        half = len(variables) // 2
        return read_variables(session, variables[:half]) + read_variables(session, variables[half:]) if half else []
    return [(variable, as_array(value, variable.dtype)) for variable, value in zip(variables, values)]
