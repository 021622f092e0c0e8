"""The private names that vendored copies of TPUEstimator use."""

from tf1compat._catalog.private.by_diff import moved
from tf1compat._catalog.rows import Modules, supplied

MODULES: Modules = {
    "python.tpu.session_support": [
        supplied(
            "tf1compat._legacy.contrib.tpu_workers",
            """CoordinatorResetError GracefulShutdownHook ResetComputation ShutdownAllWorkers ShutdownLameWorkers
            WatchdogManager WorkerHeartbeatManager all_worker_devices start_worker_watchdog""",
        )
    ],
    "python.tpu.tpu": [moved("python.tpu.tpu,python.tpu.tpu_replication", "_TPU_REPLICATE_ATTR")],
}
