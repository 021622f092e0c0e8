"""Which variables an optimizer's own code made, as far as their tracebacks tell.

A traceback names the class and not the instance. The instance shows in what else the same call touched.
"""

import dis
import functools
import inspect
from types import CodeType
from typing import Container, Dict, Iterable, List, Optional, Set

from tf1compat._train.frames import Frame, frames_of
from tf1compat._types import Op, Variable


def replaced_methods(owners: Iterable[object]) -> List[CodeType]:
    """The user's functions that were assigned over the methods of these optimizers or classes."""
    found = []
    for method in (vars(o).get(name) for o in owners for name in ("apply_gradients", "compute_gradients", "minimize")):
        function = method.func if isinstance(method, functools.partial) else method
        function = getattr(function, "__func__", function)
        if inspect.isfunction(function):
            if not function.__globals__.get("__name__", "").startswith(
                ("tensorflow.", "tensorflow_core.", "tf1compat.")
            ):
                found.append(function.__code__)
    return found


class Methods:
    """The source lines of the methods of some classes, and of `others`."""

    def __init__(self, kinds: Iterable[type], others: Iterable[CodeType] = ()) -> None:
        methods = [inspect.unwrap(m) for kind in kinds for m in vars(kind).values() if inspect.isfunction(m)]
        self._lines = []
        for code in [*(method.__code__ for method in methods if inspect.isfunction(method)), *others]:
            last = max((line for _, line in dis.findlinestarts(code) if line), default=0)
            self._lines.append((code.co_filename.replace("\\", "/"), code.co_name, code.co_firstlineno, last))

    def __contains__(self, frame: Frame) -> bool:
        return any(
            (frame[0], frame[2]) == (file, name) and first <= frame[1] <= last
            for file, name, first, last in self._lines
        )

    def running_at(self, variable: Variable) -> List[str]:
        """The names of those under which the variable was made."""
        return [frame[2] for frame in frames_of(variable) if frame in self]


class Calls:
    """Cuts a graph's ops, in the order made, into calls of an optimizer's methods."""

    def __init__(self, ops: List[Op], methods: Methods) -> None:
        self._ops, self._methods = ops, methods
        self._places = {op: place for place, op in enumerate(ops)}
        self._known: Dict[Op, Set[Op]] = {}

    def touched_with(self, op: Op) -> Set[Op]:
        """The ops of the outermost call that made `op`, and their inputs."""
        if op not in self._known:
            frames = frames_of(op)
            depth = next((depth for depth, frame in enumerate(frames) if frame in self._methods), None)
            first = last = self._places[op]
            while depth is not None and first > 0 and self._go_on(first - 1, depth):
                first -= 1
            while depth is not None and last + 1 < len(self._ops) and self._go_on(last, depth):
                last += 1
            call = self._ops[first : last + 1]
            self._known.update(dict.fromkeys(call, {*call, *(tensor.op for each in call for tensor in each.inputs)}))
        return self._known[op]

    def _go_on(self, place: int, depth: int) -> bool:
        """Whether the op at `place` and the next come from one call at that depth of the stack."""
        before, after = (frames_of(op)[: depth + 1] for op in self._ops[place : place + 2])
        if min(len(before), len(after)) <= depth or before[:-1] != after[:-1] or before[-1][2] != after[-1][2]:
            return False
        # `minimize` has no loop, so going back means that it was called again.
        return after[-1][2] != "minimize" or before[-1][1] <= after[-1][1]


def whose(call: Container[Op], ours: Iterable[Op], theirs: Iterable[Op]) -> Optional[bool]:
    """Whether a call was ours, by the marks in it. None if it has none, or both kinds."""
    is_ours, is_theirs = (any(mark in call for mark in marks) for marks in (ours, theirs))
    return None if is_ours == is_theirs else is_ours
