"""What it takes to talk to a cluster's workers beside a training session."""

from tensorflow.core.util import event_pb2 as events

from tf1compat._backend import tf
from tf1compat._types import Session

__all__ = ["events", "twin_session"]


def twin_session(session: Session) -> Session:
    """On the default graph, with the target and the settings of `session`."""
    return tf.Session(session.sess_str, config=session._config)
