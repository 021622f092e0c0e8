"""Walks over a graph's ops, without recursion."""

from typing import Any, Callable, Container, Iterable, Iterator, List, Set


def parents(op: Any) -> List[Any]:
    return [*(tensor.op for tensor in op.inputs), *op.control_inputs]


def ancestors(roots: Iterable[Any], skip: Container[Any] = ()) -> Iterator[Any]:
    """The roots and all that they need, without entering the ops in `skip`."""
    seen: Set[Any] = set()
    stack = list(roots)
    while stack:
        op = stack.pop()
        if op not in seen and op not in skip:
            seen.add(op)
            yield op
            stack += parents(op)


def reachable(ops: Iterable[Any], neighbours: Callable[[Any], Iterable[Any]] = parents) -> Set[Any]:
    found = set(ops)
    waiting = list(found)
    while waiting:
        new = set(neighbours(waiting.pop())) - found
        found |= new
        waiting += new
    return found
