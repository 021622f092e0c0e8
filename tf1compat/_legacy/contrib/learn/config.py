"""contrib's RunConfig. Unlike tf.estimator's, it takes a cluster with no chief."""

import json
import os
from typing import Any, Dict, Optional, Sequence

from tf1compat._backend import tf
from tf1compat._backend.estimator import OwnCluster
from tf1compat._legacy.contrib.learn.common import arguments
from tf1compat._legacy.contrib.learn.keys import Environment, TaskType
from tf1compat._legacy.contrib.subclassing import exposes
from tf1compat._legacy.estimator import api
from tf1compat._types import Message
from tf1compat.errors import InvalidValueError

_HARMLESS_TO_CHANGE = """keep_checkpoint_every_n_hours keep_checkpoint_max log_step_count_steps save_checkpoints_secs
save_checkpoints_steps save_summary_steps session_config tf_random_seed""".split()


def _described() -> Dict[str, Any]:
    return json.loads(os.environ.get("TF_CONFIG") or "{}")


def _own_address(jobs: Dict[str, Any], job: Optional[str], index: int) -> str:
    if not job or sum(map(len, jobs.values())) < 2:
        return ""
    if index not in range(len(jobs.get(job, ()))):
        raise InvalidValueError(f"TF_CONFIG calls this process task {index} of {job}, which is not in {jobs}.")
    return f"grpc://{jobs[job][index]}"


@exposes("cluster_spec environment evaluation_master is_chief master num_ps_replicas num_worker_replicas")
@exposes("task_id task_type")
class ClusterConfig:
    def __init__(self, master: Optional[str] = None, evaluation_master: Optional[str] = None) -> None:
        described = _described()
        self._cluster_spec = tf.train.ClusterSpec(described.get("cluster", {}))
        self._environment = described.get("environment", Environment.LOCAL)
        self._task_type, self._task_id = described.get("task", {}).get("type"), self.get_task_id()
        jobs = self._cluster_spec.as_dict()
        masters, servers, workers = (len(jobs.get(job, ())) for job in (TaskType.MASTER, TaskType.PS, TaskType.WORKER))
        self._num_ps_replicas, self._num_worker_replicas = servers, masters + workers
        leading_job = TaskType.MASTER if self._environment == Environment.CLOUD else TaskType.WORKER
        self._is_chief = self._task_id == 0 and self._task_type in (None, leading_job)
        self._master = _own_address(jobs, self._task_type, self._task_id) if master is None else master
        self._evaluation_master = evaluation_master or ""

    @staticmethod
    def get_task_id() -> int:
        return int(_described().get("task", {}).get("index") or 0)


@exposes("tf_config")
class RunConfig(ClusterConfig, OwnCluster, api.RunConfig):  # type: ignore
    def __init__(
        self,
        master: Optional[str] = None,
        num_cores: int = 0,
        log_device_placement: bool = False,
        gpu_memory_fraction: float = 1,
        tf_random_seed: Optional[int] = None,
        save_summary_steps: Optional[int] = 100,
        save_checkpoints_secs: Optional[int] = 0,
        save_checkpoints_steps: Optional[int] = None,
        keep_checkpoint_max: Optional[int] = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: Optional[int] = 100,
        protocol: Optional[str] = None,
        evaluation_master: str = "",
        model_dir: Optional[str] = None,
        session_config: Optional[Message] = None,
        session_creation_timeout_secs: int = 7200,
    ) -> None:
        given = arguments(locals())
        shared = {*_HARMLESS_TO_CHANGE, "model_dir", "protocol", "session_creation_timeout_secs"}
        api.RunConfig.__init__(self, **{name: given[name] for name in shared - {"save_checkpoints_secs"}})
        # Zero stands for not given. Seconds beside steps are refused only once there is something to save.
        usual_secs = 600 if save_checkpoints_steps is None else None
        self._save_checkpoints_secs = usual_secs if save_checkpoints_secs == 0 else save_checkpoints_secs
        ClusterConfig.__init__(self, master, evaluation_master)
        # For the servers that an Experiment starts. As on 1.15, an estimator's sessions take `session_config` alone.
        self._tf_config = tf.ConfigProto(
            gpu_options={"per_process_gpu_memory_fraction": gpu_memory_fraction},
            inter_op_parallelism_threads=num_cores,
            intra_op_parallelism_threads=num_cores,
            log_device_placement=log_device_placement,
        )

    def uid(self, whitelist: Optional[Sequence[str]] = None) -> str:
        """Equal for two configs that differ only in the properties of `whitelist`."""
        free = _HARMLESS_TO_CHANGE if whitelist is None else whitelist
        state = {**vars(self), "_cluster_spec": sorted(self._cluster_spec.as_dict().items())}
        return ", ".join(f"{name}={state[name]!r}" for name in sorted(state) if name[1:] not in free)
