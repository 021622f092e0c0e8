"""Functions whose parameters were renamed, removed, or pushed aside by new ones."""

from typing import Any, Callable, List, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.drift.conversions import adjust_jpeg_quality  # noqa: F401  0.1.0's pickles look for it here.

Name = Optional[str]


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: Name = None,
) -> Any:
    return tf.matmul(a, b, transpose_a, transpose_b, adjoint_a, adjoint_b, a_is_sparse, b_is_sparse, name=name)


def top_k(input: Any, k: Any = 1, sorted: bool = True, name: Name = None) -> Any:
    return tf.nn.top_k(input, k, sorted, name=name)


def scatter_nd(indices: Any, updates: Any, shape: Any, name: Name = None) -> Any:
    return tf.scatter_nd(indices, updates, shape, name=name)


def tensor_scatter_add(tensor: Any, indices: Any, updates: Any, name: Name = None) -> Any:
    return tf.tensor_scatter_nd_add(tensor, indices, updates, name=name)


def tensor_scatter_sub(tensor: Any, indices: Any, updates: Any, name: Name = None) -> Any:
    return tf.tensor_scatter_nd_sub(tensor, indices, updates, name=name)


def tensor_scatter_update(tensor: Any, indices: Any, updates: Any, name: Name = None) -> Any:
    return tf.tensor_scatter_nd_update(tensor, indices, updates, name=name)


def numpy_function(func: Callable[..., Any], inp: Any, Tout: Any, name: Name = None) -> Any:
    return tf.numpy_function(func, inp, Tout, name=name)


def _insist_on_keywords(function: str, sentinel: Any, labels: Any, logits: Any) -> None:
    # Code from before 1.0 passes (logits, labels), which later releases would take the other way round.
    if sentinel is not None or labels is None or logits is None:
        raise errors.InvalidValueError(
            f"tf.nn.{function} takes named arguments only.\nCall it with labels=... and logits=..."
        )


def sigmoid_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: Name = None
) -> Any:
    _insist_on_keywords("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits, name=name)


def softmax_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, dim: int = -1, name: Name = None, axis: Any = None
) -> Any:
    _insist_on_keywords("softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    return tf.nn.softmax_cross_entropy_with_logits(
        labels=labels, logits=logits, dim=dim if axis is None else axis, name=name
    )


def sparse_softmax_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: Name = None
) -> Any:
    _insist_on_keywords("sparse_softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name=name)


def create_rng_state(seed: Any, algorithm: Any) -> Any:
    return tf.random.experimental.create_rng_state(seed, algorithm)


def set_virtual_device_configuration(device: Any, virtual_devices: Any) -> None:
    tf.config.experimental.set_virtual_device_configuration(device, virtual_devices)


def experimental_list_devices() -> List[str]:
    """The full names of the devices that ops can be placed on."""
    names = [device.name for device in tf.config.list_logical_devices()]
    return [name if name.startswith("/job:") else f"/job:localhost/replica:0/task:0{name}" for name in names]
