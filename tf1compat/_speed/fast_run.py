"""Sends a `Session.run` that has been seen before down a prepared path, and anything doubtful to the real one."""

import sys
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Tuple

from tf1compat._backend.session.hook import Run
from tf1compat._backend.session.prepared_run import Options, flatten_feeds, state_of
from tf1compat._graph.fetches import leaves_of, nest_like
from tf1compat._speed.scheduling import ScheduledRun
from tf1compat._types import Feeds, Fetches, Results, Session

#: For each session. A full cache is emptied: unlike an eviction order, that needs no lock.
MOST_ENTRIES = 1024
_CACHE = "_tf1compat_calls"
_NO_FEEDS: Dict[Any, Any] = {}


class _Entry(NamedTuple):
    state: Tuple[Any, ...]
    #: None where only the real `run` will do.
    prepared: Optional[ScheduledRun]
    #: Keys are made of ids, as `==` on tensors may build an op. While these objects live, no other has their ids.
    named: List[Fetches]


def cache_of(session: Session) -> Dict[Any, _Entry]:
    """Lives and dies with the session."""
    return vars(session).setdefault(_CACHE, {})


def _interned(elements: Iterable[Fetches]) -> List[Fetches]:
    return [sys.intern(element) if type(element) is str else element for element in elements]


def _prepare(session: Session, leaves: List[Fetches], feed_keys: List[Fetches]) -> Optional[ScheduledRun]:
    try:
        return ScheduledRun(session, leaves, feed_keys)
    except (AttributeError, TypeError, ValueError):
        return None


def _run_any(
    run: Run, session: Session, fetches: Fetches, feed_dict: Feeds, options: Options, run_metadata: Options
) -> Results:
    """Nested calls, and those that the cache has yet to learn."""
    try:
        leaves = _interned(leaves_of(fetches))
        feeds = feed_dict or _NO_FEEDS
        cache, state = cache_of(session), state_of(session)
        fetch_ids = tuple(map(id, leaves))
        key = fetch_ids, tuple(map(id, feeds))
        if type(feeds) is not dict or key not in cache:
            feeds = flatten_feeds(feeds)
            feeds = dict(zip(_interned(feeds), feeds.values()))
            key = fetch_ids, tuple(map(id, feeds))
        entry = cache.get(key)
    except Exception:
        key = None
    if key is None:
        return run(session, fetches, feed_dict, options, run_metadata)

    is_current = entry is not None and entry.state == state
    if is_current and entry and entry.prepared:
        arrays = entry.prepared.convert(feeds.values())
        if arrays is not None:
            return nest_like(fetches, iter(entry.prepared.run(session, arrays, options, run_metadata)))

    feed_keys = list(feeds)
    results = run(session, fetches, feed_dict, options, run_metadata)
    if not is_current:
        if len(cache) >= MOST_ENTRIES:
            cache.clear()
        # Most calls are made only once, so the first is merely noted.
        named = leaves + feed_keys
        cache[key] = _Entry(state, _prepare(session, leaves, feed_keys), named) if entry else _Entry((), None, named)
    return results


def accelerate(run: Run) -> Run:
    """`run`, with a cache."""

    def fast_run(
        self: Session, fetches: Fetches, feed_dict: Feeds = None, options: Options = None, run_metadata: Options = None
    ) -> Results:
        # The commonest call, a flat list or a single fetch with a flat dict, is found without taking anything apart.
        feeds = _NO_FEEDS if feed_dict is None else feed_dict
        cache = getattr(self, _CACHE, None)
        if cache and type(feeds) is dict:
            is_list = type(fetches) is list
            entry = cache.get((tuple(map(id, fetches)) if is_list else (id(fetches),), tuple(map(id, feeds))))
            if entry and entry.prepared and entry.state == state_of(self):
                arrays = entry.prepared.convert(feeds.values())
                if arrays is not None:
                    results = entry.prepared.run(self, arrays, options, run_metadata)
                    return results if is_list else results[0]
        return _run_any(run, self, fetches, feed_dict, options, run_metadata)

    return fast_run
