"""Hue, saturation and value as one linear map of RGB: in YIQ, a hue is an angle about the axis of brightness."""

from typing import Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError

_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])


def adjust_hsv_in_yiq(
    image: TensorLike,
    delta_hue: TensorLike = 0,
    scale_saturation: TensorLike = 1,
    scale_value: TensorLike = 1,
    name: Optional[str] = None,
) -> Tensor:
    """`delta_hue` is in radians."""
    with tf.name_scope(name, "adjust_hsv_in_yiq"):
        image = tf.convert_to_tensor(image)
        if image.shape.with_rank_at_least(3)[-1:].num_elements() not in (None, 3):
            raise InvalidValueError(f"The image must have 3 channels, but its shape is {image.shape}.")
        angle, saturation, value = (
            tf.ensure_shape(tf.cast(setting, tf.float32), []) for setting in (delta_hue, scale_saturation, scale_value)
        )
        along, across = saturation * tf.cos(angle), saturation * tf.sin(angle)
        turn = value * tf.stack([[1.0, 0.0, 0.0], [0.0, along, -across], [0.0, across, along]])
        matrix = tf.constant(np.linalg.inv(_TO_YIQ), tf.float32) @ turn @ tf.constant(_TO_YIQ, tf.float32)
        colours = tf.tensordot(tf.image.convert_image_dtype(image, tf.float32), matrix, [[-1], [1]])
        return tf.image.convert_image_dtype(colours, image.dtype)


def random_hsv_in_yiq(
    image: TensorLike,
    max_delta_hue: float = 0,
    lower_saturation: float = 1,
    upper_saturation: float = 1,
    lower_value: float = 1,
    upper_value: float = 1,
    seed: Optional[int] = None,
) -> Tensor:
    ranges = (-max_delta_hue, max_delta_hue), (lower_saturation, upper_saturation), (lower_value, upper_value)
    if min(lower_saturation, lower_value) < 0 or any(low > high for low, high in ranges):
        raise InvalidValueError("No limit may be negative, and no lower limit above its upper one.")
    hue, saturation, value = [
        low if low == high else tf.random_uniform([], low, high, seed=seed) for low, high in ranges
    ]
    return adjust_hsv_in_yiq(image, hue, saturation, value)
