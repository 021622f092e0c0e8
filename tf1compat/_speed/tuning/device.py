"""Where a session computes: all that a choice made for it depends on, besides its graph."""

from typing import NamedTuple

from tf1compat._backend import gpus
from tf1compat._backend.session import tuned_session
from tf1compat._speed.tuning import cache
from tf1compat._speed.tuning.capture import Untunable
from tf1compat._types import Session


class Device(NamedTuple):
    """The defaults are the CPU."""

    gpus: int = 0
    tf32: bool = False
    #: Stands for the cards, their driver and the two fields above.
    key: str = ""


def device_of(session: Session) -> Device:
    if not tuned_session.runs_on_this_machine(session):
        raise Untunable("only sessions on this machine's CPU and GPUs are tuned")
    count = gpus.count_in(session)
    if not count:
        return Device()
    if not gpus.IS_SUPPORTED:
        raise Untunable("tuning on a GPU needs TensorFlow {}.{} or later".format(*gpus.FIRST_RELEASE))
    tf32 = gpus.uses_tf32()
    return Device(count, tf32, cache.digest([count, tf32, gpus.description(), cache.visible_gpus()]))
