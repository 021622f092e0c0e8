"""Projective transforms of images. A transform is the first eight numbers of a 3x3 matrix from output to input."""

import functools
from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._types import Tensor
from tf1compat.errors import InvalidTypeError, InvalidValueError

_PIXEL_TYPES = (tf.uint8, tf.int32, tf.int64, tf.float16, tf.float32, tf.float64)


def _batch_of(values: Any, rank: int, name: str) -> Any:
    """One value of this rank, or a batch of them, as a batch."""
    values = tf.convert_to_tensor(values, tf.float32, name=name)
    if values.shape.ndims not in (rank, rank + 1):
        raise InvalidTypeError(f"{name} must have a known rank of {rank} or {rank + 1}, not the shape {values.shape}.")
    return values[None] if values.shape.ndims == rank else values


def _as_nhwc(images: Any) -> Any:
    if images.dtype.base_dtype not in _PIXEL_TYPES:
        raise InvalidTypeError(f"Images of {images.dtype.name} cannot be transformed. Cast them to float32.")
    if images.shape.ndims not in (2, 3, 4):
        raise InvalidTypeError(
            f"Images must have a known rank of 2, 3 or 4, not the shape {images.shape}. Use set_shape."
        )
    images = images[..., None] if images.shape.ndims == 2 else images
    return images[None] if images.shape.ndims == 3 else images


def transform(
    images: Any, transforms: Any, interpolation: str = "NEAREST", output_shape: Any = None, name: Optional[str] = None
) -> Any:
    """Takes HW, HWC or NHWC images. What lies outside them is 0, and no gradient reaches `transforms`."""
    with tf.name_scope(name, "transform"):
        images = tf.convert_to_tensor(images, name="images")
        batch = _as_nhwc(images)
        if output_shape is None:
            output_shape = batch.shape[1:3] if batch.shape[1:3].is_fully_defined() else tf.shape(batch)[1:3]
        output_shape = tf.convert_to_tensor(output_shape, tf.int32)
        if not output_shape.shape.is_compatible_with([2]):
            raise InvalidValueError("output_shape must be [height, width].")
        moved = tf.raw_ops.ImageProjectiveTransformV2(
            images=batch,
            transforms=_batch_of(transforms, 1, "transforms"),
            output_shape=output_shape,
            interpolation=interpolation.upper(),
        )
        if images.shape.ndims == 2:
            return moved[0, :, :, 0]
        return moved[0] if images.shape.ndims == 3 else moved


def _affine(*top_rows: Any) -> Any:
    zeros = tf.zeros_like(top_rows[2])
    return tf.stack([entry + zeros for entry in (*top_rows, 0, 0)], 1)


def angles_to_projective_transforms(
    angles: Any, image_height: Any, image_width: Any, name: Optional[str] = None
) -> Any:
    with tf.name_scope(name, "angles_to_projective_transforms"):
        angles = _batch_of(angles, 0, "angles")
        cos, sin, right, bottom = tf.cos(angles), tf.sin(angles), image_width - 1, image_height - 1
        # The offsets keep the centre where it is.
        across, down = (right - (cos * right - sin * bottom)) / 2, (bottom - (sin * right + cos * bottom)) / 2
        return _affine(cos, -sin, across, sin, cos, down)


def translations_to_projective_transforms(translations: Any, name: Optional[str] = None) -> Any:
    with tf.name_scope(name, "translations_to_projective_transforms"):
        shifts = _batch_of(translations, 1, "translations")
        return _affine(1, 0, -shifts[:, 0], 0, 1, -shifts[:, 1])


def rotate(images: Any, angles: Any, interpolation: str = "NEAREST", name: Optional[str] = None) -> Any:
    """Turns images counterclockwise about their centres, by radians."""
    with tf.name_scope(name, "rotate"):
        images = tf.convert_to_tensor(images)
        sizes = tf.cast(tf.shape(_as_nhwc(images)), tf.float32)
        return transform(images, angles_to_projective_transforms(angles, sizes[1], sizes[2]), interpolation)


def translate(images: Any, translations: Any, interpolation: str = "NEAREST", name: Optional[str] = None) -> Any:
    """Moves images by [dx, dy]."""
    with tf.name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def flat_transforms_to_matrices(transforms: Any) -> Any:
    rows = tf.reshape(_batch_of(transforms, 1, "transforms"), [-1, 8])
    return tf.reshape(tf.pad(rows, [[0, 0], [0, 1]], constant_values=1), [-1, 3, 3])


def matrices_to_flat_transforms(transform_matrices: Any) -> Any:
    matrices = tf.convert_to_tensor(transform_matrices)
    if matrices.shape.ndims not in (2, 3):
        raise InvalidValueError(f"Expected a 3x3 matrix or a batch of them, not the shape {matrices.shape}.")
    rows = tf.reshape(matrices, [-1, 9])
    return rows[:, :8] / rows[:, 8:]


def compose_transforms(*transforms: Any) -> Any:
    """The transform that does these, first to last."""
    if not transforms:
        raise InvalidValueError("compose_transforms needs at least one transform.")
    return matrices_to_flat_transforms(functools.reduce(tf.matmul, map(flat_transforms_to_matrices, transforms)))


def image_projective_transform(
    images: Tensor, transforms: Tensor, interpolation: str, name: Optional[str] = None
) -> Tensor:
    return transform(images, transforms, interpolation, None, name)


def image_projective_transform_v2(
    images: Tensor, transforms: Tensor, output_shape: Tensor, interpolation: str, name: Optional[str] = None
) -> Tensor:
    return transform(images, transforms, interpolation, output_shape, name)
