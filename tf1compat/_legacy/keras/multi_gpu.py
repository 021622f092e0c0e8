"""`tf.keras.utils.multi_gpu_model`."""

from typing import Iterator, List, Sequence, Union

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._legacy.keras import functions, layers, models
from tf1compat._types import Layer, Tensor


def _share_of_batch(batch: Tensor, i: int, parts: int) -> Tensor:
    """The last share takes the remainder."""
    size = tf.shape(batch)[0] // parts
    return batch[i * size : None if i == parts - 1 else (i + 1) * size]


def _told_apart(names: List[str]) -> Iterator[str]:
    for position, name in enumerate(names):
        yield name if names.count(name) == 1 else f"{name}_{names[: position + 1].count(name)}"


def multi_gpu_model(
    model: Layer, gpus: Union[int, Sequence[int]], cpu_merge: bool = True, cpu_relocation: bool = False
) -> Layer:
    """A model that divides each batch among the GPUs, and shares the weights of `model`."""
    chosen = list(gpus) if isinstance(gpus, Sequence) else list(range(gpus))
    if len(chosen) < 2:
        raise errors.InvalidValueError(f"multi_gpu_model needs two GPUs or more, and got gpus={gpus}.")
    devices = map(tf.DeviceSpec.from_string, functions.available_gpus())
    present = [device.device_index for device in devices if device.device_type == "GPU"]
    if not set(chosen) <= set(present):
        raise errors.InvalidValueError(
            f"multi_gpu_model needs the GPUs {chosen}, and this machine has {present or 'none'}. Reduce `gpus`."
        )
    if cpu_relocation:
        with tf.device("/cpu:0"):
            model = keras2.public("models.clone_model")(model)
    replicas = []
    for position, gpu in enumerate(chosen):
        with tf.device(f"/gpu:{gpu}"), tf.name_scope(f"replica_{gpu}"):
            which = {"i": position, "parts": len(chosen)}
            shares = [layers.layer_class("Lambda")(_share_of_batch, arguments=which)(batch) for batch in model.inputs]
            replicas.append(tf.nest.flatten(model(shares if len(shares) > 1 else shares[0])))
    with tf.device("/cpu:0" if cpu_merge else f"/gpu:{chosen[0]}"):
        joints = [layers.layer_class("Concatenate")(0, name=name) for name in _told_apart(model.output_names)]
        outputs = [join(list(parts)) for join, parts in zip(joints, zip(*replicas))]
        return models.model_classes()["Model"](model.inputs, outputs)
