"""tf.contrib.testing: what tests use to look at the summaries that training wrote."""

import glob
import os
from typing import Any, Collection, Dict, Iterable, List, Optional, Union

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.writers import swap_writer_class
from tf1compat._types import Graph, Message
from tf1compat.errors import InvalidValueError


def to_summary_proto(summary_str: bytes) -> Message:
    return tf.Summary.FromString(summary_str)


def assert_summary(
    expected_tags: Iterable[str], expected_simple_values: Dict[str, float], summary_proto: Message
) -> None:
    for value in summary_proto.value:
        np.testing.assert_almost_equal(
            value.simple_value, expected_simple_values.get(value.tag, value.simple_value), 2, value.tag
        )
    odd = {value.tag for value in summary_proto.value}.symmetric_difference(expected_tags)
    if odd:
        raise InvalidValueError(f"The tags {sorted(odd)} are either missing from the summary or not expected.")


def latest_event_file(base_dir: str) -> Optional[str]:
    return max(glob.glob(os.path.join(glob.escape(base_dir), "events.*")), default=None)


def latest_events(base_dir: str) -> Iterable[Message]:
    newest = latest_event_file(base_dir)
    return [] if newest is None else tf.train.summary_iterator(newest)


def latest_summaries(base_dir: str) -> List[Message]:
    return [event for event in latest_events(base_dir) if event.WhichOneof("what") == "summary"]


def simple_values_from_events(events: Iterable[Message], tags: Collection[str]) -> Dict[str, float]:
    """For each tag, its value at the highest step."""
    newest_first = sorted(events, key=lambda event: -event.step)
    values = [value for event in newest_first for value in event.summary.value if value.tag in tags]
    others = {value.tag for value in values if value.WhichOneof("value") != "simple_value"}
    if others:
        raise InvalidValueError(f"The summaries {sorted(others)} are no scalars.")
    return {value.tag: value.simple_value for value in reversed(values)}


def _check_step(step: Optional[int]) -> None:
    if (step or 0) < 0:
        raise InvalidValueError(f"The step {step} is negative.")


class FakeSummaryWriter:
    """Keeps what it is given in memory. The private attributes are 1.15's, since tests read them."""

    _real: List[type] = []

    @classmethod
    def install(cls) -> None:
        if cls._real:
            raise InvalidValueError("The fake writer is installed already.")
        cls._real.append(swap_writer_class(FakeSummaryWriter))

    @classmethod
    def uninstall(cls) -> None:
        if not cls._real:
            raise InvalidValueError("The fake writer is not installed.")
        swap_writer_class(cls._real.pop())

    def __init__(self, logdir: str, graph: Optional[Graph] = None) -> None:
        self._logdir, self._graph = logdir, graph
        self.summaries: Dict[int, List[Message]] = {}
        self._added_graphs: List[Graph] = []
        self._added_meta_graphs: List[Message] = []
        self._added_session_logs: List[Message] = []
        self._added_run_metadata: Dict[str, Message] = {}

    def add_summary(self, summ: Union[bytes, Message], current_global_step: int) -> None:
        parsed = to_summary_proto(summ) if isinstance(summ, bytes) else summ
        self.summaries.setdefault(current_global_step, []).append(parsed)

    def add_graph(self, graph: Graph, global_step: Optional[int] = None, graph_def: Optional[Message] = None) -> None:
        _check_step(global_step)
        if graph_def is not None:
            raise InvalidValueError("The fake writer takes a graph, not a graph_def.")
        self._added_graphs += [graph]

    def add_meta_graph(self, meta_graph_def: Message, global_step: Optional[int] = None) -> None:
        _check_step(global_step)
        self._added_meta_graphs += [meta_graph_def]

    def add_run_metadata(self, run_metadata: Message, tag: str, global_step: Optional[int] = None) -> None:
        _check_step(global_step)
        self._added_run_metadata[tag] = run_metadata

    def add_session_log(self, session_log: Message, global_step: Optional[int] = None) -> None:
        self._added_session_logs += [session_log]

    def flush(self) -> None:
        pass

    close = reopen = flush

    def assert_summaries(
        self,
        test_case: Any,
        expected_logdir: Optional[str] = None,
        expected_graph: Optional[Graph] = None,
        expected_summaries: Optional[Dict[int, Dict[str, float]]] = None,
        expected_added_graphs: Optional[List[Graph]] = None,
        expected_added_meta_graphs: Optional[List[Message]] = None,
        expected_session_logs: Optional[List[Message]] = None,
    ) -> None:
        """Checks what is given. The rate of steps is left out, since no test can know it."""
        for step, wanted in (expected_summaries or {}).items():
            test_case.assertIn(step, self.summaries)
            seen = {value.tag: value.simple_value for summary in self.summaries[step] for value in summary.value}
            seen.pop("global_step/sec", None)
            test_case.assertEqual(wanted, seen)
        pairs: Any = [
            (expected_logdir, self._logdir),
            (expected_graph, self._graph),
            (expected_added_graphs, self._added_graphs),
            (expected_added_meta_graphs, self._added_meta_graphs),
            (expected_session_logs, self._added_session_logs),
        ]
        for expected, actual in pairs:
            if expected is not None:
                test_case.assertEqual(expected, actual)
