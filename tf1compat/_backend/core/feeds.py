"""Feeds that mix numbers with arrays of one element, which the NumPy of 1.15 took for numbers."""

from typing import Optional

import numpy as np

from tf1compat import _repairs
from tf1compat._backend import tf
from tf1compat._backend.session.hook import Run
from tf1compat._types import Feeds, Fetches, Message, Session, TensorLike


def _depth(value: TensorLike) -> int:
    """How many axes all the parts of `value` have."""
    if isinstance(value, (list, tuple)):
        return 1 + min(map(_depth, value), default=0)
    return value.ndim if isinstance(value, np.ndarray) else 0


def _evened(value: TensorLike, depth: int) -> TensorLike:
    """`value` with a number for each array of one element that lies at `depth`. The same object if there is none."""
    if depth == 0:
        return value.item() if isinstance(value, np.ndarray) and value.ndim and value.size == 1 else value
    if isinstance(value, np.ndarray) and value.dtype != object and value.ndim == depth:
        return value
    items = list(value)
    evened = [_evened(item, depth - 1) for item in items]
    return value if all(new is old for new, old in zip(evened, items)) else evened


def _mended(key: Fetches, value: TensorLike) -> TensorLike:
    if isinstance(key, (str, tf.Tensor, tf.Variable)) and isinstance(value, (list, tuple, np.ndarray)):
        return _evened(value, _depth(value))
    return value


def even_out(run: Run) -> Run:
    """`run`, tried again if a feed was uneven. Such a feed is refused before any op has run, so none runs twice."""

    def run_evenly(
        session: Session, fetches: Fetches, feed_dict: Feeds, options: Optional[Message], metadata: Optional[Message]
    ) -> Fetches:
        try:
            return run(session, fetches, feed_dict, options, metadata)
        except (TypeError, ValueError):
            feeds = feed_dict if isinstance(feed_dict, dict) else {}
            mended = {key: _mended(key, value) for key, value in feeds.items()}
            if all(new is old for new, old in zip(mended.values(), feeds.values())):
                raise
        _repairs.note("feeds", "an array of one element passes for a number")
        return run(session, fetches, mended, options, metadata)

    return run_evenly
