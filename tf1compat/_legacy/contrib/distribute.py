"""contrib's MirroredStrategy, which counts GPUs and takes a dataset's batch to be one replica's."""

from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._legacy.drift import strategies
from tf1compat.errors import InvalidValueError, UnsupportedError


def _either(**spellings: Any) -> Any:
    given = [value for value in spellings.values() if value is not None]
    if len(given) > 1:
        raise InvalidValueError(f"Give MirroredStrategy only one of {', '.join(spellings)}.")
    return given[0] if given else None


class MirroredStrategy(strategies.MirroredStrategy):  # type: ignore[misc, valid-type]
    def __init__(
        self,
        devices: Any = None,
        num_gpus: Optional[int] = None,
        num_gpus_per_worker: Optional[int] = None,
        cross_device_ops: Any = None,
        auto_shard_dataset: bool = False,
        cross_tower_ops: Any = None,
    ) -> None:
        if auto_shard_dataset:
            raise UnsupportedError(
                "auto_shard_dataset is gone from TensorFlow. Call dataset.shard in the input function."
            )
        devices = _either(devices=devices, num_gpus=num_gpus, num_gpus_per_worker=num_gpus_per_worker)
        if isinstance(devices, int):
            devices = [f"/device:GPU:{index}" for index in range(devices)] or ["/device:CPU:0"]
        super().__init__(devices, _either(cross_device_ops=cross_device_ops, cross_tower_ops=cross_tower_ops))

    def make_dataset_iterator(self, dataset: Any) -> Any:
        """Each replica gets a whole batch, where tf.distribute.MirroredStrategy splits one among them."""
        return self.make_input_fn_iterator(lambda _: dataset, tf.distribute.InputReplicationMode.PER_WORKER)
