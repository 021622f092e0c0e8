"""`session_support`: watches the health of TPU workers, and saves before they go down. Without TPUs it is idle."""

import threading
import time
from typing import Any, Callable, List, Optional, Sequence

from tf1compat._backend import tf
from tf1compat._backend.contrib.heartbeats import events, twin_session
from tf1compat._types import Message, Session, Tensor
from tf1compat.errors import InvalidValueError

_watchdogs: List["WatchdogManager"] = []


class CoordinatorResetError(tf.errors.AbortedError):
    """A monitored session answers an AbortedError by starting over from the last checkpoint."""

    def __init__(self) -> None:
        super().__init__(None, None, "The workers were shut down, so the session starts over.")


def all_worker_devices(session: Session) -> List[str]:
    """The CPU of each host that has TPUs."""
    names = [device.name for device in session.list_devices() if "coordinator" not in device.name]
    return [name.replace("TPU", "CPU") for name in names if ":TPU:0" in name]


def _order(mode: int, timeout_ms: Optional[float] = None) -> Message:
    timer = None if timeout_ms is None else events.WatchdogConfig(timeout_ms=int(timeout_ms))
    return events.WorkerHeartbeatRequest(shutdown_mode=mode, watchdog_config=timer)


class WorkerHeartbeatManager:
    def __init__(
        self, session: Session, devices: Sequence[str], heartbeat_ops: Sequence[Tensor], request_placeholder: Tensor
    ) -> None:
        self._session, self._request = session, request_placeholder
        self._beats = dict(zip(devices, heartbeat_ops))

    @staticmethod
    def from_devices(session: Session, devices: Sequence[str]) -> "WorkerHeartbeatManager":
        request, beats = tf.placeholder(tf.string, name="worker_heartbeat_request"), []
        for device in devices:
            with tf.device(device):
                beats.append(tf.raw_ops.WorkerHeartbeat(request=request))
        return WorkerHeartbeatManager(session, devices, beats, request)

    def num_workers(self) -> int:
        return len(self._beats)

    def _send(self, message: Message, options: Optional[Message] = None) -> List[bytes]:
        feed = {self._request: message.SerializeToString()}
        return self._session.run(list(self._beats.values()), feed, options) if self._beats else []

    def configure(self, message: Message) -> None:
        self._send(message)

    def ping(self, request: Optional[Message] = None, timeout_in_ms: int = 5000) -> List[Message]:
        answers = self._send(request or events.WorkerHeartbeatRequest(), tf.RunOptions(timeout_in_ms=timeout_in_ms))
        return list(map(events.WorkerHeartbeatResponse.FromString, answers))

    def lame_workers(self) -> Optional["WorkerHeartbeatManager"]:
        lame = [device for device, answer in zip(self._beats, self.ping()) if answer.health_status != events.OK]
        beats = [self._beats[device] for device in lame]
        return WorkerHeartbeatManager(self._session, lame, beats, self._request) if lame else None

    def shutdown(self, wait_time_in_ms: int = 60000) -> None:
        self.configure(_order(events.SHUTDOWN_AFTER_TIMEOUT, wait_time_in_ms))
        time.sleep(wait_time_in_ms / 1000 + 10)  # A new session must not find the old workers.

    def __repr__(self) -> str:
        return f"WorkerHeartbeatManager({list(self._beats)})"


def _connect(session: Session, devices: Optional[Sequence[str]] = None) -> WorkerHeartbeatManager:
    """In a session of its own, since the training graph is finalized."""
    with tf.Graph().as_default():
        own = twin_session(session)
        return WorkerHeartbeatManager.from_devices(own, all_worker_devices(own) if devices is None else devices)


class WatchdogManager(threading.Thread):
    """Workers shut themselves down `shutdown_timeout` seconds after this process last pinged them."""

    def __init__(
        self,
        session: Session,
        devices: Optional[Sequence[str]] = None,
        ping_interval: float = 60,
        shutdown_timeout: float = 3600,
    ) -> None:
        super().__init__(daemon=True)
        self.ping_interval, self.shutdown_timeout = ping_interval, shutdown_timeout
        self._watched, self._ending = (session, devices), threading.Event()

    def _arm(self) -> None:
        self._workers = _connect(*self._watched)
        self._workers.configure(_order(events.WAIT_FOR_COORDINATOR, 1000 * self.shutdown_timeout))

    def configure_and_run(self) -> None:
        self._arm()
        self.start()

    def run(self) -> None:
        while not self._ending.wait(self.ping_interval):
            try:
                self._workers.ping()
            except tf.errors.OpError:
                self._arm()

    def stop(self) -> None:
        self._ending.set()
        self.join()
        self._workers.configure(_order(events.NOT_CONFIGURED, -1))

    def __enter__(self) -> None:
        self.configure_and_run()

    def __exit__(self, *error: object) -> None:
        self.stop()


def start_worker_watchdog(
    session: Session, devices: Optional[Sequence[str]] = None, ping_interval: float = 60, shutdown_timeout: float = 3600
) -> None:
    """One for the process."""
    if not _watchdogs:
        _watchdogs.append(
            WatchdogManager(session, devices, min(ping_interval, shutdown_timeout / 10), shutdown_timeout)
        )
        _watchdogs[0].configure_and_run()


class GracefulShutdownHook(tf.train.SessionRunHook):
    """When a worker reports trouble, saves a checkpoint and then calls each of `on_shutdown_hooks`."""

    def __init__(
        self, checkpoint_prefix: str, saver: Any = None, on_shutdown_hooks: Optional[List[Callable[..., None]]] = None
    ) -> None:
        self._prefix, self._saver, self._reactions = checkpoint_prefix, saver, on_shutdown_hooks or []
        self._workers: Optional[WorkerHeartbeatManager] = None

    def saver(self) -> Any:
        listed = tf.get_collection(tf.GraphKeys.SAVERS)
        return self._saver or (listed[0] if len(listed) == 1 else None)

    def after_create_session(self, training_session: Session, coord: Any) -> None:
        if self.saver() and tf.train.get_global_step() is None:
            raise InvalidValueError("A checkpoint at shutdown needs a step. Call tf.train.get_or_create_global_step.")
        self._workers = _connect(training_session)
        try:
            self._workers.configure(_order(events.WAIT_FOR_COORDINATOR))
        except tf.errors.InvalidArgumentError:
            tf.logging.warning("These workers send no heartbeats, so nothing will be saved when they go down.")
            self._workers = None

    def after_run(self, run_context: Any, run_values: Any) -> None:
        lame = self._workers.lame_workers() if self._workers and self._workers.num_workers() else None
        if lame:
            if self.saver():
                self.saver().save(run_context.session, self._prefix, tf.train.get_global_step())
            for react in self._reactions:
                react(run_context, self._workers, lame)


class ShutdownLameWorkers:
    def __call__(self, run_context: Any, all_workers: Any, lame_workers: WorkerHeartbeatManager) -> None:
        lame_workers.shutdown()


class ShutdownAllWorkers:
    def __call__(self, run_context: Any, all_workers: WorkerHeartbeatManager, lame_workers: Any) -> None:
        all_workers.shutdown()


class ResetComputation:
    def __call__(self, run_context: Any, all_workers: WorkerHeartbeatManager, lame_workers: Any) -> None:
        all_workers.shutdown()
        raise CoordinatorResetError()
