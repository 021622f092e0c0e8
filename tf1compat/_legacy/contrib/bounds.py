"""A check of indices that holds on any device. A GPU's gather gives zero for a bad index, where the CPU's raises."""

from tf1compat._backend import tf
from tf1compat._types import Tensor


def checked(indices: Tensor, count: Tensor, what: str) -> Tensor:
    """`indices`, in int32. Computing them raises InvalidArgumentError unless each is from 0 to `count` - 1."""
    lowest, highest = tf.reduce_min(indices), tf.reduce_max(indices)
    words = [f"{what} is out of range. The lowest, the highest, and how many there may be:", lowest, highest, count]
    with tf.control_dependencies([tf.Assert(tf.logical_and(lowest >= 0, highest < count), words)]):
        return tf.identity(indices)
