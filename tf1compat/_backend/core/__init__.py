"""Makes TensorFlow's basic classes, which no view can replace, behave as on 1.15."""

from tf1compat import _repairs
from tf1compat._backend import IS_ORIGINAL
from tf1compat._backend.core import shapes, tensors


def repair_classes(is_users: shapes.IsUsers) -> None:
    """Call it once, before the first tensor is made. `is_users` tells whether a frame runs the user's code."""
    if IS_ORIGINAL:
        return
    if not _repairs.is_off("TensorShape"):
        shapes.repair_shapes(is_users)
    if not _repairs.is_off("Tensor"):
        tensors.tensor_class()
    tensors.construct_operations()
