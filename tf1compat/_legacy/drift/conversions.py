"""Functions that convert an argument otherwise than they did. Each is the real one, behind 1.15's conversion."""

import functools
import inspect
from typing import Callable, Dict, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._types import TensorLike

Function = Callable[..., TensorLike]
#: Takes an argument, and all the arguments by name.
Conversion = Callable[[TensorLike, Dict[str, TensorLike]], TensorLike]


def _converting(path: str, finish: Optional[Conversion] = None, **conversions: Conversion) -> Function:
    """Each of the `conversions` is for the parameter of its name, and `finish` is for the result."""
    real = functools.reduce(getattr, path.split("."), tf)
    signature = inspect.signature(real)

    @functools.wraps(real)
    def call(*arguments: object, **options: object) -> TensorLike:
        bound = signature.bind(*arguments, **options)
        given = bound.arguments
        given.update({name: convert(given[name], given) for name, convert in conversions.items() if name in given})
        result = real(*bound.args, **bound.kwargs)
        return finish(result, given) if finish else result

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


def _array(value: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
    """A list, as something that has a shape."""
    return tf.convert_to_tensor(value, dtype_hint=tf.float32) if isinstance(value, (list, tuple)) else value


def _sizes(value: TensorLike, given: Dict[str, TensorLike]) -> TensorLike:
    """Python's integers for Dimensions, whole floats and NumPy's numbers, alone or in a sequence."""
    if isinstance(value, np.ndarray):
        return _sizes(value.tolist(), given)
    if isinstance(value, (list, tuple)):
        return [_sizes(each, given) for each in value]
    size = tf.dimension_value(value)
    return int(size) if isinstance(size, (int, float, np.integer, np.floating)) and float(size).is_integer() else value


def _truth(value: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
    return bool(value)


def _one_image(value: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
    """A tensor of unknown rank, as `decode_image` gives, is taken for a single image."""
    if isinstance(value, tf.Tensor) and value.shape.ndims is None:
        value = tf.identity(value)
        value.set_shape([None] * 3)
    return value


def _with_batch_size(result: TensorLike, given: Dict[str, TensorLike]) -> TensorLike:
    """Later releases take it from the input, which may not know it, and no longer from `output_shape`."""
    sizes = given.get("output_shape", given.get("input_sizes"))
    sizes = tf.get_static_value(sizes, partial=True) if tf.is_tensor(sizes) else sizes
    batch = None if sizes is None else tf.dimension_value(sizes[0])
    if isinstance(batch, (int, np.integer)) and batch >= 0 and result.shape.ndims:
        result.set_shape([batch] + [None] * (result.shape.ndims - 1))
    return result


def _widened(result: TensorLike, _: Dict[str, TensorLike]) -> TensorLike:
    return tf.cast(result, tf.float32) if result.dtype in (tf.float16, tf.bfloat16) else result


def _both(first: Conversion, second: Conversion) -> Conversion:
    return lambda value, given: second(first(value, given), given)


_SINGLE, _COMPLEX = _as(np.float32), _as(np.complex64)

conv2d = _converting("nn.conv2d", input=_array)
atrous_conv2d = _converting("nn.atrous_conv2d", filters=_like("value"))
convolution = _converting("nn.convolution", filter=_like("input"), filters=_like("input"))
depthwise_conv2d = _converting("nn.depthwise_conv2d", rate=_known, dilations=_known)
tridiagonal_solve = _converting("linalg.tridiagonal_solve", rhs=_both(_like("diagonals"), _tensor))

max_pool = _converting("nn.max_pool", value=_SINGLE, input=_SINGLE)
max_pool2d = _converting("nn.max_pool2d", input=_SINGLE)
max_pool_v2 = _converting("nn.max_pool_v2", input=_SINGLE)
hsv_to_rgb = _converting("image.hsv_to_rgb", images=_SINGLE)
rgb_to_hsv = _converting("image.rgb_to_hsv", images=_SINGLE)
ctc_loss = _converting("nn.ctc_loss", inputs=_SINGLE, logits=_SINGLE)
nextafter = _converting("math.nextafter", x1=_SINGLE)
unravel_index = _converting("unravel_index", indices=_as(np.int32))
dct = _converting("signal.dct", input=_SINGLE)
idct = _converting("signal.idct", input=_SINGLE)
mfccs_from_log_mel_spectrograms = _converting("signal.mfccs_from_log_mel_spectrograms", log_mel_spectrograms=_SINGLE)
fft = _converting("signal.fft", input=_COMPLEX)
fft2d = _converting("signal.fft2d", input=_COMPLEX)
fft3d = _converting("signal.fft3d", input=_COMPLEX)
ifft = _converting("signal.ifft", input=_COMPLEX)
ifft2d = _converting("signal.ifft2d", input=_COMPLEX)
ifft3d = _converting("signal.ifft3d", input=_COMPLEX)
safe_embedding_lookup_sparse = _converting("nn.safe_embedding_lookup_sparse", _widened)

conv_transpose = _converting("nn.conv_transpose", _with_batch_size, output_shape=_sizes)
conv1d_transpose = _converting("nn.conv1d_transpose", _with_batch_size, output_shape=_sizes)
conv2d_transpose = _converting("nn.conv2d_transpose", _with_batch_size, output_shape=_sizes)
atrous_conv2d_transpose = _converting("nn.atrous_conv2d_transpose", _with_batch_size, output_shape=_sizes, rate=_sizes)
conv2d_backprop_input = _converting("nn.conv2d_backprop_input", _with_batch_size, input_sizes=_sizes)
batch_to_space = _converting("batch_to_space", block_size=_sizes)
compute_average_loss = _converting("nn.compute_average_loss", global_batch_size=_sizes)
combined_non_max_suppression = _converting("image.combined_non_max_suppression", max_total_size=_sizes)

decode_image = _converting("image.decode_image", expand_animations=_truth)
flip_left_right = _converting("image.flip_left_right", image=_one_image)
flip_up_down = _converting("image.flip_up_down", image=_one_image)
random_flip_left_right = _converting("image.random_flip_left_right", image=_one_image)
random_flip_up_down = _converting("image.random_flip_up_down", image=_one_image)
random_jpeg_quality = _converting("image.random_jpeg_quality", image=_one_image)
rot90 = _converting("image.rot90", image=_one_image)
transpose = _converting("image.transpose", image=_one_image)
_adjust_jpeg_quality = _converting("image.adjust_jpeg_quality", image=_one_image)


def adjust_jpeg_quality(image: TensorLike, jpeg_quality: TensorLike, name: Optional[str] = None) -> TensorLike:
    return _adjust_jpeg_quality(image, jpeg_quality, name=name)
