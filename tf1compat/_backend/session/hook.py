"""The one hook over every way to run a graph: `run`, `make_callable`, `partial_run` and Keras's functions."""

import enum
import functools
from typing import Callable, Dict, Iterable, List, Optional

import numpy as np

from tf1compat import _patches
from tf1compat._backend.session import BaseSession, keras_order
from tf1compat._types import Feeds, Fetches, Message, Results, Session, TensorLike

#: Is called as `run(session, fetches, feed_dict, options, run_metadata)`.
Run = Callable[..., Results]
#: Returns a `Run` that does its own work around the given one. May be called again for any call.
Wrap = Callable[[Run], Run]


class Place(enum.IntEnum):
    """From the session outwards. From `TUNER` on, a wrapper also sees the calls whose fetches are `Fixed`."""

    FEEDS = 1
    FAST_PATH = 2
    TUNER = 3
    KERAS_COUNTERS = 4
    KERAS_ORDER = 5
    CHECKER = 6
    STEP_LIMIT = 7


_FOR_KERAS = {Place.KERAS_COUNTERS, Place.KERAS_ORDER}


class Fixed(list):
    """The fetches of a call that was set up in advance. Nothing can be added to it, and its feeds are not to change."""


_plain_run: Run = BaseSession.run
_wraps: Dict[Place, Wrap] = {}
_chain = _plain_run


def register(place: Place, wrap: Wrap) -> None:
    """Takes the place of whatever was there."""
    install()
    _wraps[place] = wrap
    _link()


def remove(place: Place) -> None:
    _wraps.pop(place, None)
    _link()


def order_keras(fully: bool) -> None:
    """See `keras_order`."""

    def wrap(run: Run) -> Run:
        def ordered(session: Session, fetches: Fetches, feed_dict: Feeds, *rest: Optional[Message]) -> Results:
            return run(session, keras_order.of_run(session.graph, fetches, feed_dict, fully), feed_dict, *rest)

        return ordered

    register(Place.KERAS_ORDER if fully else Place.KERAS_COUNTERS, wrap)


def _wrapped(run: Run, places: Iterable[Place]) -> Run:
    for place in sorted(places):
        run = _wraps[place](run)
    return run


def _link() -> None:
    global _chain
    _chain = _wrapped(_plain_run, _wraps)


def _places_from(first: Place) -> List[Place]:
    return [place for place in _wraps if place >= first]


def _call_fixed(call: Callable[[], Results], session: Session, fetches: Iterable[Fetches], feed_dict: Feeds) -> Results:
    run = _wrapped(lambda *_: call(), _places_from(Place.TUNER))
    return run(session, Fixed(fetches), feed_dict, None, None)


def _run(plain: Run) -> Run:
    global _plain_run
    _plain_run = plain
    _link()

    def run(
        self: Session,
        fetches: Fetches,
        feed_dict: Feeds = None,
        options: Optional[Message] = None,
        run_metadata: Optional[Message] = None,
    ) -> Results:
        return _chain(self, fetches, feed_dict, options, run_metadata)

    return run


def _make_callable(plain: Run) -> Run:
    def make_callable(self: Session, fetches: Fetches, feed_list: Feeds = None, accept_options: bool = False) -> Run:
        direct = plain(self, fetches, feed_list, accept_options)
        if feed_list is not None:
            return direct  # It calls `run`.

        def call(*arguments: Message, **options: Message) -> Results:
            is_misuse = (arguments or options) and not accept_options
            if is_misuse or set(_places_from(Place.TUNER)) <= _FOR_KERAS:
                return direct(*arguments, **options)
            return self.run(fetches, None, *arguments, **options)

        return call

    return make_callable


def _partial_run(plain: Run) -> Run:
    def partial_run(self: Session, handle: str, fetches: Fetches, feed_dict: Feeds = None) -> Results:
        return _call_fixed(lambda: [plain(self, handle, fetches, feed_dict)], self, [fetches], feed_dict)[0]

    return partial_run


def _owned(value: Results) -> Results:
    """Unlike 1.15's, the callables of later releases hand out the very buffers of variables and constants."""
    return value.copy() if isinstance(value, np.ndarray) and not value.flags.owndata else value


def _make_keras_function(plain: Run) -> Run:
    def make(self: Session, callable_options: Message) -> Run:
        ordered = callable_options
        if not _FOR_KERAS.isdisjoint(_wraps):
            ordered = keras_order.of_callable(self.graph, callable_options, fully=Place.KERAS_ORDER in _wraps)
        direct = plain(self, ordered)
        fetches, fed = [*callable_options.fetch, *callable_options.target], list(callable_options.feed)

        def call(*values: TensorLike, **options: Message) -> List[Results]:
            results = _call_fixed(lambda: direct(*values, **options), self, fetches, dict(zip(fed, values)))
            return list(map(_owned, results))

        return call

    return make


@functools.lru_cache(maxsize=None)
def install() -> None:
    ways: Dict[str, Wrap] = {
        "run": _run,
        "make_callable": _make_callable,
        "partial_run": _partial_run,
        "_make_callable_from_options": _make_keras_function,
    }
    for name, wrap in ways.items():
        plain = getattr(BaseSession, name, None)
        if plain is not None:
            _patches.replace("session hook", BaseSession, name, functools.wraps(plain)(wrap(plain)))
