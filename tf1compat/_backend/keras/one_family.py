"""Joins Keras 2 and TensorFlow's private copy of Keras, on which `tf.layers` and the cells stand.

On 1.15 there was one Keras. Each copy now keeps its own variables to initialize, its own counters for names, and its
own record of the call in progress, and does not know the other's layers for layers.
"""

import contextlib
import functools
import inspect
import threading
from typing import Any, Callable, Dict, Iterable, Iterator, List, MutableMapping, Set, TypeVar

from tensorflow.python.keras import backend as old_backend
from tensorflow.python.keras.engine import base_layer as old_base_layer
from tensorflow.python.keras.engine import base_layer_utils as old_layer_utils
from tensorflow.python.keras.engine.input_spec import InputSpec as OldSpec

from tf1compat import _patches, errors
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2, legacy_layers
from tf1compat._types import Fetches, Graph, Layer, Variable

Entries = TypeVar("Entries")
Counters = Dict[object, int]
#: The base of a mixin, which may use whatever the Keras class behind it has.
Mixin: Any = object
#: Its `context` is the call context of the Keras whose layer was entered last.
_innermost = threading.local()


def _is_split() -> bool:
    return keras2.internal("base_layer_utils", "call_context") is not old_layer_utils.call_context


def is_tf_layer(thing: object) -> bool:
    return isinstance(thing, legacy_layers.base.Layer)


def descends_from_namesake(kind: type, name: str) -> bool:
    """Whether `kind` is of `tf.layers`, and on 1.15 had the Keras class `name` among its bases."""
    if not issubclass(kind, old_base_layer.Layer):
        return False
    supplied = [base for base in kind.__mro__ if base.__module__.startswith(("tensorflow.", "tf1compat."))]
    return any(base.__name__ == name and not issubclass(base, legacy_layers.cells.RNNCell) for base in supplied)


def refuse_tf_layers(layers: Iterable[object]) -> None:
    refused = [type(layer).__name__ for layer in layers if is_tf_layer(layer)]
    if refused:
        raise errors.InvalidTypeError(
            f"A Sequential or functional model cannot hold layers of tf.layers ({', '.join(refused)}), as on 1.15.\n"
            "Use those of tf.keras.layers, or hold them in a subclass of tf.keras.Model."
        )


@contextlib.contextmanager
def _calling_in(context: old_layer_utils.CallContext) -> Iterator[None]:
    """Shows a layer's own Keras the call that a layer of the other Keras is in, and with it `training`."""
    outer = getattr(_innermost, "context", None)
    with contextlib.ExitStack() as stack:
        if outer is not None and outer is not context and outer.in_call:
            takes_dict = "call_context_args" in inspect.signature(context.enter).parameters
            training = {"training": outer.training} if takes_dict else outer.training
            stack.enter_context(context.enter(outer.layer, outer.inputs, outer.build_graph, training))
        _innermost.context = context
        try:
            yield
        finally:
            _innermost.context = outer


def _share_table(name: str, merge: Callable[[MutableMapping[Graph, Entries], Graph, Entries], None]) -> None:
    """Makes the copy use Keras 2's table by graph, with what it had entered so far."""
    shared = keras2.internal("backend", name)
    for graph, entries in list(getattr(old_backend, name).items()):
        merge(shared, graph, entries)
    _patches.replace("one Keras", old_backend, name, shared)


def _merge_variables(shared: MutableMapping[Graph, Set[Variable]], graph: Graph, variables: Set[Variable]) -> None:
    shared[graph].update(variables)


def _merge_counters(shared: MutableMapping[Graph, Counters], graph: Graph, counters: Counters) -> None:
    known = shared.setdefault(graph, counters)
    known.update({key: max(count, known[key]) for key, count in list(counters.items())})


@functools.lru_cache(maxsize=None)
def join() -> None:
    """Call it before the first Keras layer is made."""
    if not _is_split():
        return
    _share_table("_GRAPH_VARIABLES", _merge_variables)
    _share_table("PER_GRAPH_OBJECT_NAME_UIDS", _merge_counters)
    call = legacy_layers.base.Layer.__call__

    @functools.wraps(call)
    def call_in_context(*args: object, **kwargs: object) -> Fetches:
        with _calling_in(old_layer_utils.call_context()):
            return call(*args, **kwargs)

    _patches.replace("one Keras", legacy_layers.base.Layer, "__call__", call_in_context)


@functools.lru_cache(maxsize=None)
def input_spec_class() -> type:
    """The `InputSpec` that the layers of both accept."""
    spec = keras2.public("layers.InputSpec")
    return spec if spec is OldSpec else type("InputSpec", (spec, OldSpec), {"__module__": spec.__module__})


def _for_both(spec: object) -> object:
    if not isinstance(spec, OldSpec) or isinstance(spec, input_spec_class()):
        return spec
    twin = input_spec_class()()
    vars(twin).update(vars(spec))
    return twin


class HoldsTfLayers(Mixin):
    """A mixin for a Keras layer, to count those of `tf.layers` among its own: their updates, losses and state."""

    def __call__(self, *args: object, **kwargs: object) -> Fetches:
        with _calling_in(keras2.internal("base_layer_utils", "call_context")()):
            return super().__call__(*args, **kwargs)

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, tf.nest.map_structure(_for_both, value) if name == "input_spec" else value)

    def _flatten_layers(self, recursive: bool = True, include_self: bool = True) -> Iterator[Layer]:
        if not _is_split():
            return super()._flatten_layers(recursive, include_self)
        kinds = keras2.internal("base_layer", "Layer"), legacy_layers.base.Layer
        return (module for module in self._flatten_modules(recursive, include_self) if isinstance(module, kinds))


class RefusesTfLayers(Mixin):
    """A mixin for a Sequential or functional model, which would leave such a layer untrained."""

    def _init_graph_network(self, inputs: Fetches, outputs: Fetches, *args: object, **kwargs: object) -> None:
        refuse_tf_layers(_layers_behind(outputs))
        super()._init_graph_network(inputs, outputs, *args, **kwargs)


def _layers_behind(outputs: Fetches) -> List[Layer]:
    layers: Dict[int, Layer] = {}
    seen, waiting = set(), tf.nest.flatten(outputs)
    while waiting:
        history = getattr(waiting.pop(), "_keras_history", None)
        if history is None:
            continue
        node = history.layer._inbound_nodes[history.node_index]
        if id(node) not in seen:
            seen.add(id(node))
            layers[id(history.layer)] = history.layer
            waiting += tf.nest.flatten(node.input_tensors)
    return list(layers.values())
