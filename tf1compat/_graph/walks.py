"""Walks over a graph's ops, without recursion."""

from typing import Any, Callable, Collection, Container, Iterable, Iterator, List, Set, TypeVar

from tf1compat._types import Op

Node = TypeVar("Node")


def parents(op: Op, fed: Collection[str] = ()) -> List[Op]:
    """`fed` names the tensors that are given, and so need no op."""
    return [*(tensor.op for tensor in op.inputs if not fed or tensor.name not in fed), *op.control_inputs]


def ancestors(roots: Iterable[Op], skip: Container[Op] = (), fed: Collection[str] = ()) -> Iterator[Op]:
    """The roots and all that they need, without entering the ops in `skip`."""
    seen: Set[Op] = set()
    stack = list(roots)
    while stack:
        op = stack.pop()
        if op not in seen and op not in skip:
            seen.add(op)
            yield op
            stack += parents(op, fed)


def reachable(ops: Iterable[Node], neighbours: Callable[[Any], Iterable[Any]] = parents) -> Set[Node]:
    found = set(ops)
    waiting = list(found)
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found
