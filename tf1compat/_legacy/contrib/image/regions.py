"""Two kernels that TensorFlow no longer has, in plain ops."""

from typing import Any

import numpy as np

from tf1compat._backend import tf
from tf1compat.errors import InvalidTypeError


def _links(images: Any, numbers: Any) -> Any:
    """The numbers of each pair of neighbouring pixels that are equal, as two vectors."""
    whole = slice(None)
    firsts, seconds = [], []
    for one, other in ((whole, slice(-1)), (whole, slice(1, None))), ((..., slice(-1)), (..., slice(1, None))):
        is_linked = tf.equal(images[one], images[other])
        firsts.append(tf.boolean_mask(numbers[one], is_linked))
        seconds.append(tf.boolean_mask(numbers[other], is_linked))
    return tf.concat(firsts + seconds, 0), tf.concat(seconds + firsts, 0)


def connected_components(images: Any) -> Any:
    """Numbers the regions of equal non-zero pixels from 1, in reading order and on through the batch."""
    with tf.name_scope("connected_components"):
        images = tf.convert_to_tensor(images)
        if images.shape.ndims not in (2, 3):
            raise InvalidTypeError(f"connected_components takes HW or NHW images, not the shape {images.shape}.")
        batch = images[None] if images.shape.ndims == 2 else images
        pixels = tf.range(tf.size(batch))
        here, there = _links(batch, tf.reshape(pixels, tf.shape(batch)))

        def merge(roots: Any, _: Any) -> Any:
            # Each root adopts the lowest root that its pixels touch; then every pixel jumps to its root's root.
            touched = tf.unsorted_segment_min(tf.gather(roots, there), tf.gather(roots, here), tf.size(roots))
            lowered = tf.minimum(roots, touched)
            jumped = tf.ensure_shape(tf.gather(lowered, lowered), roots.shape)
            return jumped, tf.reduce_any(jumped < roots)

        roots, _ = tf.while_loop(lambda _, changed: changed, merge, (pixels, True))
        is_set = tf.cast(tf.reshape(tf.not_equal(batch, tf.zeros_like(batch)), [-1]), tf.int32)
        numbers = tf.cumsum(is_set * tf.cast(tf.equal(roots, pixels), tf.int32))
        return tf.reshape(tf.gather(numbers, roots) * is_set, tf.shape(images))


def bipartite_match(distance_mat: Any, num_valid_rows: Any, top_k: int = -1, name: str = "bipartite_match") -> Any:
    """Pairs rows with columns greedily, nearest first. Returns each row's column and each column's row, or -1."""
    with tf.name_scope(name):
        distances = tf.convert_to_tensor(distance_mat, tf.float32)
        distances.shape.assert_has_rank(2)
        height, width = tf.unstack(tf.shape(distances), 2)
        valid = tf.cast(tf.reshape(num_valid_rows, []), tf.int32)
        valid = tf.where_v2(valid < 0, height, tf.minimum(valid, height))
        pairs = tf.minimum(valid, width) if top_k <= 0 else tf.minimum(tf.minimum(valid, width), top_k)
        rows, columns = tf.range(height), tf.range(width)
        finite = tf.minimum(distances, np.finfo(np.float32).max)

        def pair(partner_of_row: Any, partner_of_column: Any) -> Any:
            is_free = ((partner_of_row < 0) & (rows < valid))[:, None] & (partner_of_column < 0)
            best = tf.argmin(tf.reshape(tf.where_v2(is_free, finite, np.inf), [-1]), output_type=tf.int32)
            row, column = best // width, best % width
            return (
                tf.where_v2(tf.equal(rows, row), column, partner_of_row),
                tf.where_v2(tf.equal(columns, column), row, partner_of_column),
            )

        unmatched = -tf.ones_like(rows), -tf.ones_like(columns)
        return tf.while_loop(lambda *_: True, pair, unmatched, maximum_iterations=pairs)
