"""Recognises the session calls that are training steps."""

import re
import threading
import traceback
import weakref
from typing import Any, Callable, Dict, List, MutableMapping, Tuple

from tf1compat._backend import patches, tf
from tf1compat._graph.walks import ancestors, reachable

OPTIMIZER_KERNEL = re.compile(r"(Resource)?(Sparse)?Apply[A-Z]")
_INCREMENT = re.compile(r"Assign(Add|Sub)|(Resource)?Scatter(Nd)?(Add|Sub)")
_OVERWRITE = re.compile(r"Assign(VariableOp)?$|(Resource)?Scatter(Nd)?Update")
GRADIENT_SCOPE = re.compile(r"(^|/)(gradients|gradient_tape)(_\d+)?/")
_PASSES_VARIABLE_ON = ("Enter", "Identity", "RefEnter", "RefIdentity", "RefSwitch", "Switch")
_MOST_REMEMBERED = 1024

_verdicts: MutableMapping[Any, Dict[Tuple[str, ...], bool]] = weakref.WeakKeyDictionary()


def _written_variable(op: Any) -> str:
    target = op.inputs[0].op
    while target.type in _PASSES_VARIABLE_ON:
        target = target.inputs[0].op
    return target.name


def _trains(graph: Any, fetched: List[Any]) -> bool:
    ops = reachable(fetched)
    declared = (getattr(item, "op", item) for item in graph.get_collection(tf.GraphKeys.TRAIN_OP))
    if any(OPTIMIZER_KERNEL.match(op.type) for op in ops) or any(op in ops for op in declared):
        return True
    # Hand-written updates. A plain assignment with no gradient behind it initializes, restores, clips or copies.
    weights = {variable.name.partition(":")[0] for variable in graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES)}
    has_gradients = any(GRADIENT_SCOPE.search(op.name) for op in ops)
    writes = (op for op in ops if _INCREMENT.match(op.type) or (has_gradients and _OVERWRITE.match(op.type)))
    return any(_written_variable(op) in weights for op in writes)


def _leaves(fetches: Any) -> List[Any]:
    if isinstance(fetches, (list, tuple, dict)):
        items = fetches.values() if isinstance(fetches, dict) else fetches
        return [leaf for item in items for leaf in _leaves(item)]
    return tf.nest.flatten(fetches) if not hasattr(fetches, "name") else [fetches]


def is_training_step(graph: Any, fetches: Any) -> bool:
    """Whether running `fetches` updates weights. False for fetches that `run` will refuse."""
    names = (getattr(leaf, "name", leaf) for leaf in _leaves(fetches))
    key = tuple(name.partition(":")[0] for name in names if isinstance(name, str))
    verdicts = _verdicts.setdefault(graph, {})
    verdict = verdicts.get(key)
    if verdict is None:
        try:
            verdict = _trains(graph, [graph.get_operation_by_name(name) for name in key])
        except KeyError:
            return False
        if len(verdicts) >= _MOST_REMEMBERED:
            verdicts.clear()
        verdicts[key] = verdict
    return verdict


def _is_for_scipy(graph: Any, fetches: Any) -> bool:
    """Whether the call computes gradients for one of SciPy's optimizers, which make their steps outside the graph."""
    callers = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(None))
    if not any(caller.startswith("scipy.optimize.") for caller in callers):
        return False
    ops = (leaf.op for leaf in _leaves(fetches) if isinstance(leaf, tf.Tensor) and leaf.graph is graph)
    return any(GRADIENT_SCOPE.search(op.name) for op in ancestors(ops))


def around_training_steps(around: Callable[[Callable[[], Any]], Any]) -> None:
    """Has `around(step)` make each training step of the process, by calling `step()` and returning its result."""

    def wrap_run(run: Any) -> Any:
        def watched(session: Any, fetches: Any, *arguments: Any, **options: Any) -> Any:
            if is_training_step(session.graph, fetches) or _is_for_scipy(session.graph, fetches):
                return around(lambda: run(session, fetches, *arguments, **options))
            return run(session, fetches, *arguments, **options)

        return watched

    def wrap_callable(session: Any, wanted: Any, call: Any) -> Any:
        if is_training_step(session.graph, [*wanted.fetch, *wanted.target]):
            return lambda *arguments, **options: around(lambda: call(*arguments, **options))
        return call

    patches.wrap_run(wrap_run)
    patches.wrap_callables(wrap_callable)


class StepLimit:
    """Ends the program when it starts one step too many, so that it has reported on every step it made."""

    def __init__(self, on_reached: Callable[[int], None]) -> None:
        self._on_reached = on_reached
        self._lock = threading.Lock()
        self._limit = self._made = 0
        around_training_steps(self._step)

    def allow(self, steps: int) -> None:
        self._limit, self._made = steps, 0

    def _step(self, step: Callable[[], Any]) -> Any:
        with self._lock:
            if self._made >= self._limit:
                self._on_reached(self._limit)
                raise SystemExit(0)
            self._made += 1
        try:
            return step()
        except Exception:
            # The end of an epoch's data is no step.
            with self._lock:
                self._made -= 1
            raise
