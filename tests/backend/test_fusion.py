import numpy as np
import pytest


@pytest.mark.parametrize("name, function", [("tanh", np.tanh), ("sigmoid", lambda x: 1 / (1 + np.exp(-x)))])
def test_an_activation_after_a_convolution_and_batch_norm(tf1, name, function):
    images = tf1.placeholder(tf1.float32, [None, 2, 2, 1])
    sums = tf1.nn.conv2d(images, tf1.ones([2, 2, 1, 1]), [1, 1, 1, 1], "VALID")
    normalized, _, _ = tf1.nn.fused_batch_norm(sums, [2.0], [0.5], [3.0], [15.0], epsilon=1.0, is_training=False)
    total = tf1.reduce_sum(getattr(tf1, name)(tf1.identity(normalized)))
    with tf1.Session() as session:
        found = session.run(total, {images: np.ones((1, 2, 2, 1))})
    assert found == pytest.approx(function(2 * (4 - 3) / 4 + 0.5), rel=1e-5)
