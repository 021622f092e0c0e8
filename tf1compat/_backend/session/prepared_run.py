"""A `Session.run` whose checks on the graph are made once.

It ends in the C call that the real one ends in, or in a callable of the same session. Either way it shares the real
one's stateful kernels, and with them its random streams.
"""

import contextlib
import weakref
from typing import Any, Dict, Iterable, List, Optional, Sequence, Tuple

import numpy as np
from tensorflow.core.protobuf.config_pb2 import CallableOptions
from tensorflow.python.client import session as sessions
from tensorflow.python.framework import c_api_util
from tensorflow.python.ops import resource_variable_ops
from tensorflow.python.ops.session_ops import TensorHandle
from tensorflow.python.util import nest

from tf1compat._backend import moved, tf
from tf1compat._backend.session import caller_thread

c_api: Any = sessions.tf_session

_INLINE = c_api.TF_NewBufferFromString(caller_thread.OPTIONS)
_INTERNALS = ("_run", "_do_run", "_do_call", "_call_tf_sessionrun")
_EXPANSIONS = sessions._REGISTERED_EXPANSIONS
_COMPOSITES = (tf.SparseTensor, tf.IndexedSlices)
_PLAIN_VARIABLES = (
    moved.find("RefVariable", "python.ops.ref_variable", "python.ops.variables"),
    resource_variable_ops.ResourceVariable,
    resource_variable_ops._UnreadVariable,
)
_FLOATS = (np.float32, np.float64)
# Under NumPy 2 some releases convert in two stages, which wraps where one stage would raise.
_as_array = getattr(getattr(sessions, "numpy_compat", None), "np_asarray", np.asarray)


def state_of(session: Any) -> Tuple[Any, ...]:
    """Changes whenever a call that was prepared earlier might be judged differently."""
    graph = session._graph
    return session._closed, graph.version, len(graph._unfeedable_tensors), len(graph._unfetchable_ops), len(_EXPANSIONS)


def _is_fixed(element: Any) -> bool:
    """Whether `element` always stands for the same tensors. A mirrored variable, for one, does not."""
    registered = next(row[0] for row in _EXPANSIONS if isinstance(element, row[0]))
    if registered is not object:
        return registered in _COMPOSITES
    return type(element) in _PLAIN_VARIABLES or isinstance(element, (str, tf.Tensor, tf.Operation))


def flatten_feeds(feed_dict: Any) -> Dict[Any, Any]:
    """Splits nested and sparse feeds into one for each tensor. Raises on what `run` might refuse."""
    pairs = []
    for key, value in nest.flatten_dict_items(feed_dict).items():
        if not isinstance(key, _COMPOSITES):
            pairs.append((key, value))
        elif isinstance(value, (tuple, list)):
            expand = next(row[2] for row in _EXPANSIONS if isinstance(key, row[0]))
            pairs += expand(key, value)
        else:
            raise TypeError("an iterator can be read only once")
    flat = dict(pairs)
    if len(flat) != len(pairs):
        raise ValueError("a tensor is fed twice")
    return flat


class _Feed:
    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor
        self.port = tensor._as_tf_output()
        self.dtype = tensor.dtype.as_numpy_dtype
        # The static shape, which `set_shape` replaces, and the last array shape that fitted it.
        self.fitted: Tuple[Any, Any] = (None, None)

    def convert(self, value: Any) -> Any:
        """Any value but a plain array."""
        if type(value) is float and self.dtype in _FLOATS:
            return np.asarray(value, self.dtype)
        if isinstance(value, (tf.Tensor, TensorHandle)):
            raise TypeError("not a plain value")
        if isinstance(value, int) and sessions._convert_to_numpy_obj(self.dtype, value) != value:
            raise OverflowError(value)
        return _as_array(value, self.dtype)

    def fit(self, shape: Tuple[int, ...]) -> None:
        static = self.tensor.shape
        static.assert_is_compatible_with(shape)
        self.fitted = static, shape


def _release(session_reference: Any, handle: int) -> None:
    session = session_reference()
    if session is not None and not session._closed:
        c_api.TF_SessionReleaseCallable(session._session, handle)


class PreparedRun:
    """One combination of fetches and fed tensors, which the real `run` has accepted. Holds no session and no value."""

    def __init__(self, session: Any, fetches: Sequence[Any], feed_keys: Sequence[Any]) -> None:
        """Raises ValueError where only the real `run` will do."""
        graph = session.graph
        if any(getattr(type(session), name) is not getattr(sessions.BaseSession, name) for name in _INTERNALS):
            raise ValueError("a session with internals of its own")
        if not all(map(_is_fixed, [*fetches, *feed_keys])):
            raise ValueError("an object with a conversion of its own")
        with graph.as_default():
            self._mapper = sessions._FetchMapper.for_fetch(list(fetches))
        unique = self._mapper.unique_fetches()
        tensors = [element for element in unique if not isinstance(element, tf.Operation)]
        fed = [graph.as_graph_element(key, allow_operation=False) for key in feed_keys]
        if not unique or len(set(map(id, fed + tensors))) < len(fed + tensors):
            raise ValueError("nothing to fetch, or a tensor that is fed twice or both fed and fetched")
        if any(tensor.op.type.startswith("GetSessionHandle") for tensor in tensors):
            raise ValueError("a tensor handle")
        self.fetched, self.fed = unique, fed
        self._feeds = [_Feed(tensor) for tensor in fed]
        self._ports = [tensor._as_tf_output() for tensor in tensors]
        self._targets = [element._c_op for element in unique if isinstance(element, tf.Operation)]
        # Where each result lies among the outputs, to which a None for the operations is appended.
        places = {id(tensor): place for place, tensor in enumerate(tensors)}
        self._has_composites = any(isinstance(fetch, _COMPOSITES) for fetch in fetches)
        elements = unique if self._has_composites else map(graph.as_graph_element, fetches)
        self._places = [places.get(id(element), -1) for element in elements]
        self._inline_callable: Optional[int] = None

    def make_inline_callable(self, session: Any) -> None:
        """Spares inline calls the look-up of their names, for the price of optimizing the step's graph once more."""
        if self._inline_callable is None:
            wanted = CallableOptions(feed=[tensor.name for tensor in self.fed])
            wanted.run_options.MergeFromString(caller_thread.OPTIONS)
            for element in self.fetched:
                (wanted.target if isinstance(element, tf.Operation) else wanted.fetch).append(element.name)
            with contextlib.suppress(tf.errors.OpError), c_api_util.tf_buffer(wanted.SerializeToString()) as buffer:
                self._inline_callable = c_api.TF_SessionMakeCallable(session._session, buffer)
                weakref.finalize(self, _release, weakref.ref(session), self._inline_callable).atexit = False

    def convert(self, values: Iterable[Any]) -> Optional[Dict[Any, Any]]:
        """The arrays for `run`; None if a value is left to the real `run`, to accept or to refuse in its words."""
        arrays = {}
        try:
            for feed, value in zip(self._feeds, values):
                array = np.asarray(value, feed.dtype) if type(value) is np.ndarray else feed.convert(value)
                static, shape = feed.fitted
                if array.shape != shape or feed.tensor.shape is not static:
                    feed.fit(array.shape)
                arrays[feed.port] = array
        except Exception:
            return None
        return arrays

    def execute(self, session: Any, arrays: Dict[Any, Any], options: Any, run_metadata: Any, inline: bool) -> List[Any]:
        """One result for each fetch. `inline` keeps the kernels in this thread: see `caller_thread.is_possible`."""
        if options is not None or run_metadata is not None:
            outputs = self._call_with_buffers(session, options, arrays, run_metadata, inline)
        elif inline and self._inline_callable is not None:
            arguments = session._session, self._inline_callable, list(arrays.values()), None
            outputs = session._do_call(caller_thread.call_as_pool, c_api.TF_SessionRunCallable, *arguments)
        else:
            outputs = self._call(session, _INLINE if inline else None, arrays, None, inline)
        outputs.append(None)
        results = [outputs[place] for place in self._places]
        return self._mapper.build_results(results) if self._has_composites else results

    def _call(self, session: Any, options: Any, arrays: Dict[Any, Any], metadata: Any, inline: bool) -> List[Any]:
        call = session._call_tf_sessionrun, options, arrays, self._ports, self._targets, metadata
        return session._do_call(caller_thread.call_as_pool, *call) if inline else session._do_call(*call)

    def _call_with_buffers(
        self, session: Any, options: Any, arrays: Dict[Any, Any], run_metadata: Any, inline: bool
    ) -> List[Any]:
        serialized = options.SerializeToString() if options else b""
        # Any option but tracing, a timeout for one, may need the threads.
        inline = inline and (not serialized or [field.name for field, _ in options.ListFields()] == ["trace_level"])
        serialized += caller_thread.OPTIONS * inline
        sent = c_api.TF_NewBufferFromString(serialized) if serialized else None
        received = c_api.TF_NewBuffer() if run_metadata else None
        try:
            outputs = self._call(session, sent, arrays, received, inline)
            if run_metadata:
                run_metadata.ParseFromString(tf.compat.as_bytes(c_api.TF_GetBuffer(received)))
            return outputs
        finally:
            for buffer in filter(None, (sent, received)):
                c_api.TF_DeleteBuffer(buffer)
