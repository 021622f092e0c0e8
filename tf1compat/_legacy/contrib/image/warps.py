"""Samples images at places that a flow field or control points give."""

from typing import Any

import numpy as np

from tf1compat._backend import tf
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError

_TINY = 1e-10


def _pixels(images: Any, rows: Any, columns: Any) -> Any:
    """`images[b, rows[b, ...], columns[b, ...]]` for each image b."""
    count, height, width, channels = tf.unstack(tf.shape(images), 4)
    first = tf.reshape(tf.range(count) * height * width, [-1] + [1] * (len(rows.shape) - 1))
    return tf.gather(tf.reshape(images, [-1, channels]), first + rows * width + columns)


def _blend(images: Any, top: Any, left: Any, down: Any, across: Any) -> Any:
    """The point that lies the fractions `down` and `across` into the square of pixels at `top` and `left`."""

    def along(row: Any) -> Any:
        start, end = _pixels(images, row, left), _pixels(images, row, left + 1)
        return start + across[..., None] * (end - start)

    upper, lower = along(top), along(top + 1)
    return upper + down[..., None] * (lower - upper)


def _sample(image: Tensor, places: Tensor) -> Tensor:
    """`image[b, y, x]` for each (y, x) in `places[b, ...]`, bilinear, with the edges extended."""
    sizes = tf.shape(image)[1:3]
    with tf.control_dependencies([tf.assert_greater(sizes, 1, message="images must be at least 2x2")]):
        corner = tf.clip_by_value(tf.floor(places), 0, tf.cast(sizes - 2, places.dtype))
    # On a tie this passes no gradient at 0 and all of it at 1, as 1.15 did.
    fraction = tf.minimum(tf.nn.relu(tf.cast(places - corner, image.dtype)), 1)
    return _blend(image, *tf.unstack(tf.cast(corner, tf.int32), 2, -1), *tf.unstack(fraction, 2, -1))


def interpolate_bilinear(
    grid: TensorLike, query_points: TensorLike, name: str = "interpolate_bilinear", indexing: str = "ij"
) -> Tensor:
    """Samples images at [batch, n, 2] points: rows first for "ij", columns first for "xy"."""
    if indexing not in ("ij", "xy"):
        raise InvalidValueError(f"indexing must be 'ij' or 'xy', not {indexing!r}.")
    with tf.name_scope(name):
        grid, places = tf.convert_to_tensor(grid), tf.ensure_shape(query_points, [None, None, 2])
        grid.shape.assert_has_rank(4)
        return _sample(grid, places if indexing == "ij" else tf.reverse(places, [2]))


def dense_image_warp(image: Any, flow: Any, name: str = "dense_image_warp") -> Any:
    """`image[b, y - flow[b, y, x, 0], x - flow[b, y, x, 1]]`, bilinear, with the edges extended."""
    with tf.name_scope(name):
        image, flow = tf.convert_to_tensor(image), tf.convert_to_tensor(flow)
        image.shape.assert_has_rank(4)
        flow, sizes = tf.ensure_shape(flow, [None, None, None, 2]), tf.shape(image)
        grid = tf.stack(tf.meshgrid(tf.range(sizes[1]), tf.range(sizes[2]), indexing="ij"), -1)
        return tf.ensure_shape(_sample(image, tf.cast(grid, flow.dtype) - flow), image.shape)


def resampler(data: Any, warp: Any, name: str = "resampler") -> Any:
    """`data[b, y, x]` for each (x, y) in `warp[b, ...]`, bilinear, with zeros around the image."""
    with tf.name_scope(name):
        data, warp = tf.convert_to_tensor(data), tf.convert_to_tensor(warp)
        limits = tf.cast(tf.shape(data)[2:0:-1], warp.dtype)
        is_inside = tf.reduce_all((warp > -1) & (warp < limits), -1, keepdims=True)
        places = tf.where_v2(is_inside, warp, tf.zeros_like(warp))
        corner, fraction = tf.cast(tf.floor(places), tf.int32) + 1, places - tf.floor(places)
        framed = tf.pad(data, [[0, 0], [1, 1], [1, 1], [0, 0]])
        values = _blend(framed, corner[..., 1], corner[..., 0], fraction[..., 1], fraction[..., 0])
        values = tf.where_v2(is_inside, values, tf.zeros_like(values))
        return tf.ensure_shape(values, warp.shape[:-1].concatenate(data.shape.with_rank(4)[3:]))


def _radial_basis(points: Any, centres: Any, order: int) -> Any:
    """r ** order for each point and centre, times log(r) if the order is even."""
    squares = tf.reduce_sum(tf.squared_difference(points[:, :, None], centres[:, None]), -1)
    floored = tf.maximum(squares, _TINY)
    power = floored ** (order / 2)
    return power if order % 2 else power * tf.log(floored) / 2


def _with_ones(points: Any) -> Any:
    return tf.pad(points, [[0, 0], [0, 0], [0, 1]], constant_values=1)


def interpolate_spline(
    train_points: Any,
    train_values: Any,
    query_points: Any,
    order: int,
    regularization_weight: float = 0.0,
    name: str = "interpolate_spline",
) -> Any:
    """Polyharmonic interpolation of [batch, n, k] values at [batch, n, d] points."""
    with tf.name_scope(name):
        points, values, queries = map(tf.convert_to_tensor, (train_points, train_values, query_points))
        kernel, linear = _radial_basis(points, points, order), _with_ones(points)
        if regularization_weight > 0:
            kernel += regularization_weight * tf.eye(tf.shape(points)[1], dtype=points.dtype)
        # The last rows ask that the radial part hold nothing that the linear part could.
        terms = tf.shape(linear)[2]
        constraints = tf.pad(tf.matrix_transpose(linear), [[0, 0], [0, 0], [0, terms]])
        system = tf.concat([tf.concat([kernel, linear], 2), constraints], 1)
        weights = tf.matrix_solve(system, tf.pad(values, [[0, 0], [0, terms], [0, 0]]))
        result = tf.matmul(tf.concat([_radial_basis(queries, points, order), _with_ones(queries)], 2), weights)
        return tf.ensure_shape(result, queries.shape[:2].concatenate(values.shape[2:]))


def _grid(height: int, width: int, rows: int, columns: int) -> Any:
    return np.stack(
        np.meshgrid(np.linspace(0, height - 1, rows), np.linspace(0, width - 1, columns), indexing="ij"), -1
    )


def sparse_image_warp(
    image: Any,
    source_control_point_locations: Any,
    dest_control_point_locations: Any,
    interpolation_order: int = 2,
    regularization_weight: float = 0.0,
    num_boundary_points: int = 0,
    name: str = "sparse_image_warp",
) -> Any:
    """Warps so that the source points land on the destination points. Returns the image and the flow."""
    with tf.name_scope(name):
        image, anchors = tf.convert_to_tensor(image), tf.convert_to_tensor(dest_control_point_locations)
        moves = anchors - source_control_point_locations
        height, width = image.shape.as_list()[1:3]

        def per_image(points: Any) -> Any:
            return tf.tile(tf.constant(points.reshape(1, -1, 2), anchors.dtype), [tf.shape(image)[0], 1, 1])

        if num_boundary_points > 0:
            side = num_boundary_points + 1
            is_edge = np.pad(np.zeros([side - 2] * 2, bool), 1, constant_values=True)
            pinned = per_image(_grid(height, width, side, side)[is_edge])
            anchors, moves = tf.concat([anchors, pinned], 1), tf.concat([moves, tf.zeros_like(pinned)], 1)
        pixels = per_image(_grid(height, width, height, width))
        flow = interpolate_spline(anchors, moves, pixels, interpolation_order, regularization_weight)
        flow = tf.ensure_shape(tf.reshape(flow, [-1, height, width, 2]), image.shape[:3].concatenate([2]))
        return dense_image_warp(image, flow), flow
