"""Takes nested fetches apart, and nests the results as `Session.run` does."""

import collections
import contextlib
from typing import Any, Callable, Iterable, Iterator, List, Mapping, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._types import Element, Fetches, Graph, Op

#: Gives what a container holds, and None for a leaf.
Opener = Callable[[Any], Optional[Iterable[Any]]]
_MAPPINGS = (dict, collections.OrderedDict)


def plain_items(nest: Fetches) -> Optional[Iterable[Fetches]]:
    """Opens only what `nest_like` can put together again: lists, tuples, named tuples and dicts."""
    kind = type(nest)
    if kind in _MAPPINGS:
        return nest.values()
    return nest if kind is list or kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_fields")) else None


def _fetched_items(nest: Fetches) -> Optional[Iterable[Fetches]]:
    """Opens all that `Session.run` opens."""
    if isinstance(nest, (list, tuple)):
        return nest
    if isinstance(nest, Mapping):
        return nest.values()
    if isinstance(nest, (tf.SparseTensor, tf.IndexedSlices, tf.RaggedTensor)) or hasattr(type(nest), "__attrs_attrs__"):
        return tf.nest.flatten(nest, expand_composites=True)
    return None


def leaves_of(nest: Any, items_of: Opener = plain_items) -> List[Any]:
    items = items_of(nest)
    return [nest] if items is None else [leaf for item in items for leaf in leaves_of(item, items_of)]


def nest_like(fetches: Fetches, results: Iterator[Any]) -> Any:
    items, kind = plain_items(fetches), type(fetches)
    if items is None:
        return next(results)
    nested = [nest_like(item, results) for item in items]
    if kind in _MAPPINGS:
        return kind(zip(fetches, nested))
    return kind(nested) if kind in (list, tuple) else kind(*nested)


def elements_of(graph: Graph, fetches: Fetches) -> List[Element]:
    """The ops and tensors in fetches or feed keys, leaving what `run` will refuse for it to refuse."""
    found = {}
    for leaf in leaves_of(fetches, _fetched_items):
        with contextlib.suppress(KeyError, TypeError, ValueError):
            element = graph.as_graph_element(leaf)
            found[id(element)] = element
    return list(found.values())


def op_of(element: Element) -> Op:
    return getattr(element, "op", element)  # type: ignore[arg-type]


def roots_of(graph: Graph, fetches: Fetches) -> Tuple[Op, ...]:
    """The distinct ops that are fetched, or whose outputs are."""
    return tuple(dict.fromkeys(map(op_of, elements_of(graph, fetches))))
