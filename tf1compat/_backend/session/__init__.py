"""How sessions run: the one hook over every way to run a graph, and what registers with it needs."""

from typing import Any

from tf1compat._backend import tf
from tf1compat._types import Message, Session

#: What `Session` and `InteractiveSession` share. Found by what it does, since its name is private.
BaseSession: Any = next(kind for kind in tf.InteractiveSession.__mro__ if "make_callable" in vars(kind))


def config_of(session: Session) -> Message:
    return session._config or tf.ConfigProto()
