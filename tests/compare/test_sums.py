"""Long sums, taken exactly. TensorFlow's float64 kernels and NumPy say what is right."""

import numpy as np
import pytest

from tf1compat._compare import sums

RANDOM = np.random.RandomState(0)
# Many equal numbers, whose roundings all go the same way.
IMAGES = np.where(RANDOM.rand(20, 40, 40, 2) < 0.9, 0.3, -3.1).astype("float32")


def run_exactly(tf, build):
    """The results of `build(x)` for the images: in float32 with exact sums, and in float64."""
    x = tf.placeholder(tf.float32, [None, *IMAGES.shape[1:]])
    own, wide = [tf.identity(one) for one in build(x)], build(tf.constant(IMAGES, tf.float64))
    sums.correct_new_ops(tf.get_default_graph())
    with tf.Session() as session:
        return session.run([own, wide], {x: IMAGES})


def assert_rounded_once(own, wide, tolerance=1.2e-7):
    for one, other in zip(own, wide):
        assert np.abs(one - other).max() <= tolerance * np.abs(other).max()


def test_sums_means_and_products(tf1):
    def build(x):
        rows = tf1.reshape(x, [-1, 2])
        product = tf1.matmul(rows, rows, transpose_a=True)
        return (
            tf1.reduce_sum(x, [0, 1, -2]),
            tf1.reduce_mean(x, [0, 2, 1]),
            tf1.raw_ops.BiasAddGrad(out_backprop=x),
            product,
        )

    assert_rounded_once(*run_exactly(tf1, build))


@pytest.mark.parametrize(
    "stride, padding, size", [(1, "SAME", 3), (2, "SAME", 3), (3, "VALID", 2), (2, [[0, 0], [2, 1], [0, 3], [0, 0]], 4)]
)
def test_the_gradient_of_a_filter(tf1, stride, padding, size):
    def build(x):
        kernel, strides = tf1.zeros([size, 2, 2, 3], x.dtype), [1, stride, stride, 1]
        y = tf1.nn.conv2d(x, kernel, strides, padding)
        weights = np.random.RandomState(1).rand(len(IMAGES), *y.shape.as_list()[1:]).astype("float32")
        return tf1.gradients(y, kernel, tf1.constant(weights, x.dtype))

    assert_rounded_once(*run_exactly(tf1, build))


def test_batch_norm_and_its_gradient_in_a_cond(tf1):
    def build(x):
        scale, offset = tf1.constant([2.0, 0.5], x.dtype), tf1.constant([1.0, -1.0], x.dtype)
        if x.dtype == tf1.float32:
            y = tf1.cond(
                tf1.size(x) > 0, lambda: tf1.nn.fused_batch_norm(x, scale, offset, epsilon=2**-10)[0], lambda: x
            )
        else:
            y = tf1.nn.batch_normalization(x, *tf1.nn.moments(x, [0, 1, 2]), offset, scale, 2**-10)
        return [y, *tf1.gradients(y, [x, scale, offset], tf1.constant(IMAGES[::-1], x.dtype))]

    assert_rounded_once(*run_exactly(tf1, build))


def test_a_kernel_that_computes_something_else_is_not_corrected():
    axes, settings = np.array([0, 1, 2]), {"type": "Sum"}
    right = IMAGES.sum((0, 1, 2), "float64").astype("float32")
    np.testing.assert_array_equal(sums._corrected(settings, IMAGES, axes, right + 1)[0], right)
    np.testing.assert_array_equal(sums._corrected(settings, IMAGES, axes, right + 100)[0], right + 100)
