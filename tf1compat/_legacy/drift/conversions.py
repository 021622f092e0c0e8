"""Functions that convert an argument otherwise than they did. Each is the real one, behind 1.15's conversion."""

import functools
import inspect
from typing import Callable, Dict

import numpy as np

from tf1compat._backend import tf
from tf1compat._types import TensorLike

Function = Callable[..., TensorLike]
#: Takes an argument, and all the arguments by name.
Conversion = Callable[[TensorLike, Dict[str, TensorLike]], TensorLike]


def _converting(path: str, **conversions: Conversion) -> Function:
    real = functools.reduce(getattr, path.split("."), tf)
    signature = inspect.signature(real)

    @functools.wraps(real)
    def call(*arguments: object, **options: object) -> TensorLike:
        bound = signature.bind(*arguments, **options)
        given = bound.arguments
        given.update({name: convert(given[name], given) for name, convert in conversions.items() if name in given})
        return real(*bound.args, **bound.kwargs)

    call.__module__, call.__qualname__ = __name__, path.rpartition(".")[2]
    return call


def _is_plain(value: TensorLike) -> bool:
    """Whether it is made of NumPy's or Python's numbers, and so has no type that TensorFlow must keep."""
    return all(isinstance(leaf, (np.ndarray, np.number, int, float, complex)) for leaf in tf.nest.flatten(value))


def _as(dtype: type) -> Conversion:
    """The op once knew only this type, or preferred it."""

    def convert(value: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
        is_narrowed = _is_plain(value) and np.asarray(value).dtype.kind == np.dtype(dtype).kind
        return np.asarray(value, dtype) if is_narrowed else value

    return convert


def _like(name: str) -> Conversion:
    """An array takes the type of the operand `name`."""

    def convert(value: TensorLike, given: Dict[str, TensorLike]) -> TensorLike:
        other = given[name]
        dtype = tf.as_dtype(other.dtype) if tf.is_tensor(other) or isinstance(other, np.ndarray) else None
        if dtype is not None and dtype.is_floating and isinstance(value, np.ndarray) and value.dtype.kind in "fiu":
            return value.astype(dtype.as_numpy_dtype)
        return value

    return convert


def _tensor(value: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
    return tf.convert_to_tensor(value) if _is_plain(value) else value


def _known(value: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
    """The numbers of a constant tensor or a shape."""
    if isinstance(value, tf.TensorShape):
        return value.as_list()
    known = tf.get_static_value(value) if tf.is_tensor(value) else None
    return value if known is None else known.tolist()


def _fractional(value: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
    return float(value) if isinstance(value, (int, np.integer)) else value


_SINGLE, _COMPLEX = _as(np.float32), _as(np.complex64)

atrous_conv2d = _converting("nn.atrous_conv2d", filters=_like("value"))
convolution = _converting("nn.convolution", filter=_like("input"), filters=_like("input"))
depthwise_conv2d = _converting("nn.depthwise_conv2d", rate=_known, dilations=_known)
tridiagonal_solve = _converting("linalg.tridiagonal_solve", rhs=_tensor)

max_pool = _converting("nn.max_pool", value=_SINGLE, input=_SINGLE)
max_pool2d = _converting("nn.max_pool2d", input=_SINGLE)
max_pool_v2 = _converting("nn.max_pool_v2", input=_SINGLE)
hsv_to_rgb = _converting("image.hsv_to_rgb", images=_SINGLE)
rgb_to_hsv = _converting("image.rgb_to_hsv", images=_SINGLE)
