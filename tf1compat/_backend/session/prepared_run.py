"""A `Session.run` whose checks on the graph are made once.

It ends in the C call that the real one ends in. So it shares the real one's optimized graph and stateful kernels,
and its results are the caller's own. A callable of the session would be neither.
"""

from typing import Any, Dict, Iterable, List, Optional, Sequence, Tuple

import numpy as np
from tensorflow.python.client import session as sessions
from tensorflow.python.ops import resource_variable_ops
from tensorflow.python.ops.session_ops import TensorHandle
from tensorflow.python.util import nest

from tf1compat._backend import moved, tf
from tf1compat._backend.session import BaseSession, caller_thread
from tf1compat._types import Feeds, Fetches, Message, Results, Session, Tensor, TensorLike

c_api: Any = sessions.tf_session
#: For each fed port of the C graph.
Arrays = Dict[object, np.ndarray]
#: A RunOptions or a RunMetadata.
Options = Optional[Message]

# Looked up now, so that a release that lacks one has no fast path, instead of failing in the middle of a run.
_new_buffer, _buffer_from = c_api.TF_NewBuffer, c_api.TF_NewBufferFromString
_read_buffer, _delete_buffer = c_api.TF_GetBuffer, c_api.TF_DeleteBuffer
_INLINE = _buffer_from(caller_thread.OPTIONS)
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


def state_of(session: Session) -> Tuple[Any, ...]:
    """Changes whenever a call that was prepared earlier might be judged differently."""
    graph = session._graph
    return session._closed, graph.version, len(graph._unfeedable_tensors), len(graph._unfetchable_ops), len(_EXPANSIONS)


def _is_fixed(element: Fetches) -> bool:
    """Whether `element` always stands for the same tensors. A mirrored variable, for one, does not."""
    registered = next(row[0] for row in _EXPANSIONS if isinstance(element, row[0]))
    if registered is not object:
        return registered in _COMPOSITES
    return type(element) in _PLAIN_VARIABLES or isinstance(element, (str, tf.Tensor, tf.Operation))


def flatten_feeds(feed_dict: Feeds) -> Dict[Any, Any]:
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
    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor
        self.port = tensor._as_tf_output()
        self.dtype = tensor.dtype.as_numpy_dtype
        # The static shape, which `set_shape` replaces, and the last array shape that fitted it.
        self.fitted: Tuple[Any, Any] = (None, None)

    def convert(self, value: TensorLike) -> np.ndarray:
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


class PreparedRun:
    """One combination of fetches and fed tensors, which the real `run` has accepted. Holds no session and no value."""

    def __init__(self, session: Session, fetches: Sequence[Fetches], feed_keys: Sequence[Fetches]) -> None:
        """Raises where only the real `run` will do."""
        graph = session.graph
        if any(getattr(type(session), name) is not getattr(BaseSession, name) for name in _INTERNALS):
            raise ValueError("a session with internals of its own")
        if not all(map(_is_fixed, [*fetches, *feed_keys])):
            raise ValueError("an object with a conversion of its own")
        with graph.as_default():
            mapper = sessions._FetchMapper.for_fetch(list(fetches))
        unique = mapper.unique_fetches()
        self._build_results = mapper.build_results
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

    def convert(self, values: Iterable[TensorLike]) -> Optional[Arrays]:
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

    def execute(
        self, session: Session, arrays: Arrays, options: Options, run_metadata: Options, inline: bool
    ) -> List[Results]:
        """One result for each fetch. `inline` keeps the kernels in this thread: see `caller_thread.is_possible`."""
        if options is not None or run_metadata is not None:
            outputs = self._call_with_buffers(session, options, arrays, run_metadata, inline)
        else:
            outputs = self._call(session, _INLINE if inline else None, arrays, None, inline)
        outputs.append(None)
        results = [outputs[place] for place in self._places]
        return self._build_results(results) if self._has_composites else results

    def _call(
        self, session: Session, options: Optional[Message], arrays: Arrays, metadata: Optional[Message], inline: bool
    ) -> List[Results]:
        call = session._call_tf_sessionrun, options, arrays, self._ports, self._targets, metadata
        return session._do_call(caller_thread.call_as_pool, *call) if inline else session._do_call(*call)

    def _call_with_buffers(
        self, session: Session, options: Options, arrays: Arrays, run_metadata: Options, inline: bool
    ) -> List[Results]:
        serialized = options.SerializeToString() if options else b""
        # Any option but tracing, a timeout for one, may need the threads.
        inline = inline and (not options or all(field.name == "trace_level" for field, _ in options.ListFields()))
        serialized += caller_thread.OPTIONS * inline
        sent = _buffer_from(serialized) if serialized else None
        received = _new_buffer() if run_metadata else None
        try:
            outputs = self._call(session, sent, arrays, received, inline)
            if run_metadata:
                run_metadata.ParseFromString(tf.compat.as_bytes(_read_buffer(received)))
            return outputs
        finally:
            for buffer in filter(None, (sent, received)):
                _delete_buffer(buffer)
