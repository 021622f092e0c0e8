"""Lets a session run a rewritten copy of its graph, while the script goes on seeing, growing and saving its own.

A session finds feeds and fetches by name, so the tensors of the one graph serve for the other.
"""

import contextlib
import functools
import threading
from typing import Any, Dict, Iterator, Optional

from tensorflow.python.client import session as sessions
from tensorflow.python.framework import c_api_util

from tf1compat import _patches, errors
from tf1compat._backend import RELEASE, moved, tf
from tf1compat._backend.session import BaseSession, config_of
from tf1compat._types import Feeds, Fetches, Graph, Message, Results, Session

c_api: Any = sessions.tf_session

_SUBSTITUTE = "_tf1compat_substitute"


def onednn_is_on() -> Optional[bool]:
    """None where it cannot be switched."""
    return moved.find("IsMklEnabled", "python.util._pywrap_util_port")() if RELEASE >= (2, 5) else None


def runs_on_this_machine(session: Session) -> bool:
    """On its CPU and GPUs alone."""
    return not session.sess_str and all(each.device_type.endswith(("CPU", "GPU")) for each in session.list_devices())


def run_unseen(session: Session, fetches: Fetches, feed_dict: Feeds = None) -> Results:
    """A call of our own, which nothing on the hook sees."""
    return session._run(None, fetches, feed_dict, None, None)


@contextlib.contextmanager
def _c_graph(graph: Graph) -> Iterator[Any]:
    if hasattr(graph._c_graph, "get"):
        with graph._c_graph.get() as handle:
            yield handle
    else:
        yield graph._c_graph


def _import(graph: Graph, graph_def: Message, present: Dict[str, Any]) -> None:
    """Adds nodes to the C graph only. They may read the C ops that are `present`, and join them."""
    scoped = c_api_util.ScopedTFImportGraphDefOptions()
    c_api.TF_ImportGraphDefOptionsSetValidateColocationConstraints(scoped.options, False)
    with _c_graph(graph) as handle, c_api_util.tf_buffer(graph_def.SerializeToString()) as serialized:
        for source in {source for node in graph_def.node for source in node.input}:
            name, _, index = source.lstrip("^").partition(":")
            if name in present:
                op = present[name]
                if source.startswith("^"):
                    c_api.TF_ImportGraphDefOptionsRemapControlDependency(scoped.options, name, op)
                else:
                    output = c_api_util.tf_output(op, int(index or 0))
                    c_api.TF_ImportGraphDefOptionsAddInputMapping(scoped.options, name, output.index, output)
        names = [node.name for node in graph_def.node]
        for name in names:
            c_api.TF_ImportGraphDefOptionsAddReturnOperation(scoped.options, name)
        results = c_api.TF_GraphImportGraphDefWithResults(handle, serialized, scoped.options)
        present.update(zip(names, c_api.TF_ImportGraphDefResultsReturnOperations(results)))
        c_api.TF_DeleteImportGraphDefResults(results)


class _Substitute:
    def __init__(self, graph_def: Message, compiles_all: bool) -> None:
        """In a session that `compiles_all` that it may, ops that come later are kept from XLA: no trial saw them."""
        self._compiles_all = compiles_all
        self.graph = tf.Graph()
        self._ops: Dict[str, Any] = {}
        self._version = -1
        self._lock = threading.Lock()
        self._add(graph_def)

    def _add(self, graph_def: Message) -> None:
        new = tf.GraphDef(versions=graph_def.versions, library=graph_def.library)
        new.node.extend(node for node in graph_def.node if node.name not in self._ops)
        for node in new.node if self._compiles_all and self._ops else ():
            if "_XlaCompile" not in node.attr:
                node.attr["_XlaCompile"].b = False
        _import(self.graph, new, self._ops)

    def catch_up(self, original: Graph) -> None:
        with self._lock:
            version = original.version
            if version != self._version:
                with original._session_run_lock():
                    graph_def = original.as_graph_def()
                try:
                    self._add(graph_def)
                except tf.errors.OpError as error:
                    raise errors.UnsupportedError(
                        f"Ops that were added later do not fit the tuned graph: {error.message}\nRun without --tune."
                    ) from None
                self._version = version


@functools.lru_cache(maxsize=None)
def track_sessions() -> None:
    """Every way to run a session first hands it the graph's new ops. That is where a substitute is kept up to date."""
    extend = BaseSession._extend_graph

    def extend_both(session: Session) -> None:
        substitute = vars(session).setdefault(_SUBSTITUTE, None)
        if substitute is not None:
            substitute.catch_up(session.graph)
        extend(session)

    _patches.replace("tuned graph", BaseSession, "_extend_graph", extend_both)


def is_fresh(session: Session) -> bool:
    """Whether it has run nothing, and so holds no state. Needs `track_sessions`."""
    return _SUBSTITUTE not in vars(session)


def _jit_level(config: Message) -> int:
    return config.graph_options.optimizer_options.global_jit_level


def substitute(session: Session, graph_def: Message, config: Message) -> None:
    """Has a fresh session run `graph_def`, which has an op for each name in the session's graph."""
    assert is_fresh(session)
    copy = _Substitute(graph_def, compiles_all=_jit_level(config) > _jit_level(config_of(session)))
    donor = tf.Session(graph=copy.graph, config=config)
    # If an op cannot be placed, this raises while the session is still as it was.
    donor._extend_graph()
    _take_over(session, donor, copy)


def drop_substitute(session: Session) -> None:
    """Has the session run its own graph again. It loses all its state."""
    _take_over(session, tf.Session(graph=session.graph, config=session._config), None)


def _take_over(session: Session, donor: Session, copy: Optional[_Substitute]) -> None:
    session._session, donor._session = donor._session, session._session
    setattr(session, _SUBSTITUTE, copy)
    donor.close()
