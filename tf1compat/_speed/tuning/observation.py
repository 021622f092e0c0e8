"""Follows the calls of one session until it knows which steps are worth measuring."""

import functools
import platform
import re
from typing import Any, Dict, List, Mapping, Optional, Set, Tuple

import numpy as np

from tf1compat import _speed
from tf1compat._backend.session import caller_thread, config_of, hook, tuned_session
from tf1compat._graph import steps
from tf1compat._graph.fetches import elements_of, leaves_of, roots_of
from tf1compat._graph.races import is_order_free
from tf1compat._graph.walks import reachable
from tf1compat._speed.tuning import cache, choices, lstm_loops, rewriting
from tf1compat._speed.tuning.capture import Capture, Step, Untunable
from tf1compat._speed.tuning.device import device_of
from tf1compat._speed.tuning.replica import Export
from tf1compat._speed.tuning.search import Change
from tf1compat._types import Feeds, Fetches, Graph, Message, Op, Results, Session

#: Enough to have met each of the steps that take turns, as in a GAN.
ENOUGH_TRAINING_STEPS = 20
# At which call a step is captured. After the first training step, weights and slots are no longer zero.
_TRAINING_CALL, _OTHER_CALL = 2, 10
_MOST_CALLS, _MOST_STEPS = 1024, 4
_HEAVY = re.compile(r".*(MatMul|Conv|Einsum|LSTM)")


class _Call:
    def __init__(self, graph: Graph, fetches: Fetches, leaves: List[Fetches]) -> None:
        self.leaves = leaves
        self.is_fixed = isinstance(fetches, hook.Fixed)
        self.trains = steps.is_training_step(graph, fetches)
        self.count = 0
        self.feed_shapes: Set[Tuple[Any, ...]] = set()
        self.step: Optional[Step] = None


class Observation:
    def __init__(self, session: Session) -> None:
        self.graph, self.config = session.graph, config_of(session)
        self.device = device_of(session)
        #: A graph can be rewritten only before its first run, and so only the ops that it had by then.
        self.first_ops = set(self.graph.get_operations())
        self._can_run_inline = {loops: caller_thread.is_possible(session, loops) for loops in (False, True)}
        self.training_steps = 0
        #: Why a step could not be captured. No fault in tuning may cost the user a run.
        self.refusal: Optional[Exception] = None
        self._calls: Dict[Any, _Call] = {}

    def run(
        self, run: hook.Run, session: Session, fetches: Fetches, feed_dict: Feeds, *more: Optional[Message]
    ) -> Results:
        """Makes the call, once."""
        leaves = list(fetches) if isinstance(fetches, hook.Fixed) else leaves_of(fetches)
        key = tuple([leaf if type(leaf) is str else id(leaf) for leaf in leaves])
        call = self._calls.get(key)
        if call is None:
            if len(self._calls) >= _MOST_CALLS:
                self._calls = {key: call for key, call in list(self._calls.items()) if call.step}
            # First, so that fetches which make no sense are refused in `run`'s words.
            results = run(session, fetches, feed_dict, *more)
            call = self._calls[key] = _Call(self.graph, fetches, leaves)
        elif call.count + 1 == (_TRAINING_CALL if call.trains else _OTHER_CALL):
            results = self._run_and_capture(call, run, session, fetches, feed_dict, *more)
        else:
            results = run(session, fetches, feed_dict, *more)
        call.count += 1
        self.training_steps += call.trains
        if call.count <= ENOUGH_TRAINING_STEPS and isinstance(feed_dict, dict):
            call.feed_shapes.add(tuple(value.shape for value in feed_dict.values() if isinstance(value, np.ndarray)))
        return results

    def _run_and_capture(
        self, call: _Call, run: hook.Run, session: Session, fetches: Fetches, feed_dict: Feeds, *more: Optional[Message]
    ) -> Results:
        capture = self._begin(call, fetches, feed_dict)
        if capture is None:
            return run(session, fetches, feed_dict, *more)
        if capture.extra_fetches:
            results, extra = run(session, [fetches, capture.extra_fetches], feed_dict, *more)
        else:
            results, extra = run(session, fetches, feed_dict, *more), {}
        try:
            call.step = capture.finish(extra, functools.partial(tuned_session.run_unseen, session))
        except Exception as refusal:
            self.refusal = refusal
        return results

    def _begin(self, call: _Call, fetches: Fetches, feed_dict: Feeds) -> Optional[Capture]:
        if len(self._captured(call.trains)) >= _MOST_STEPS:
            return None
        try:
            capture = Capture(self.graph, elements_of(self.graph, fetches), feed_dict)
            if capture.extra_fetches and isinstance(fetches, hook.Fixed):
                raise Untunable("a Keras model that reads from an input pipeline cannot be copied")
        except Exception as refusal:
            self.refusal = refusal
            return None
        return capture if call.trains or any(_HEAVY.match(op.type) for op in capture.ops) else None

    def _captured(self, trains: bool) -> List[_Call]:
        return [call for call in list(self._calls.values()) if call.step and call.trains == trains]

    def _chosen(self) -> List[_Call]:
        return self._captured(trains=self.training_steps > 1)

    def steps(self) -> List[Step]:
        """The training steps, or in a script that makes none, the calls that it repeats."""
        return [call.step for call in self._chosen() if call.step]

    def _ops(self) -> Set[Op]:
        return reachable(roots_of(self.graph, [step.fetches for step in self.steps()]))

    def was_complete(self) -> bool:
        """Whether the graph had these steps at the session's first run."""
        return self._ops() <= self.first_ops

    def export(self) -> Export:
        graph_def = self.graph.as_graph_def().SerializeToString()
        counts = [call.count for call in self._chosen()]
        return Export(graph_def, self.config.SerializeToString(), self.steps(), counts, self.device)

    def changes_to_process(self, environment: Mapping[str, str], launched: choices.Choices) -> List[Change]:
        """Whatever the user has set stays as it is. On a GPU these matter little, and each would take a share of it."""
        changes: List[Change] = []
        if self.device.gpus:
            return changes
        is_on = tuned_session.onednn_is_on()
        if is_on is not None and choices.ONEDNN not in environment:
            # Its default depends on the processor, and the launcher only ever sets the opposite.
            changes.append({"onednn": not is_on if launched.onednn is None else launched.onednn})
        if not self.config.intra_op_parallelism_threads and choices.THREADS not in environment:
            cores = cache.usable_cores()
            changes += [{"threads": count} for count in sorted({cores // 2, cores // 4, 1} - {0, cores}, reverse=True)]
        if platform.libc_ver()[0] == "glibc" and not set(choices.KEEP_MEMORY) & set(environment):
            changes.append({"keep_memory": True})
        return changes

    def _has_steady_shapes(self) -> bool:
        """XLA compiles anew for each shape."""
        return all(len(call.feed_shapes) <= 2 for call in self._chosen())

    def _rewrites_for_cpu(self, may_reorder: bool) -> List[Change]:
        ops = self._ops()
        changes: List[Change] = []
        if any(loop.scatter in ops for loop in lstm_loops.find(self.graph)):
            changes.append({"fused_lstm": True})
        if may_reorder and self._has_steady_shapes():
            changes.append({"xla": True})
        return changes

    def _rewrites_for_gpu(self, may_reorder: bool, users_xla_flags: bool) -> List[Change]:
        changes: List[Change] = []
        if rewriting.regions_for_cudnn(self.graph, [step.fetches for step in self.steps()]):
            changes.append({"cudnn": True})
        # Only one batch of an input pipeline was seen, so its shapes must be declared, but for the batch's size.
        outside = (self.graph.get_operation_by_name(name) for step in self.steps() for name in step.outside)
        is_declared = all(tensor.shape[1:].is_fully_defined() for op in outside for tensor in op.outputs)
        is_users = users_xla_flags or self.config.graph_options.optimizer_options.global_jit_level
        if may_reorder and self._has_steady_shapes() and is_declared and not is_users:
            changes.append({"gpu_xla": True})
        return changes

    def changes_to_session(self, may_rewrite: bool, users_xla_flags: bool = False) -> List[Change]:
        changes: List[Change] = []
        # XLA and a single thread each run the ops in an order of their own, which would decide a race anew.
        may_reorder = all(is_order_free(elements_of(self.graph, step.fetches), step.feeds) for step in self.steps())
        if may_rewrite and self.was_complete():
            on_gpu = self.device.gpus
            changes += (
                self._rewrites_for_gpu(may_reorder, users_xla_flags) if on_gpu else self._rewrites_for_cpu(may_reorder)
            )
        # An input pipeline or a Python function, which the measurement lacks, would lose its threads.
        is_closed = not any(step.outside for step in self.steps())
        can_run_inline = _speed.is_on() and self._can_run_inline[any(step.has_loops for step in self.steps())]
        if is_closed and may_reorder and can_run_inline and not any(call.is_fixed for call in self._chosen()):
            changes.insert(0, {"inline": True})
        return changes
