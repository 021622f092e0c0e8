"""tf.contrib.eager in a process that has switched eager execution on."""

import pytest

from tests.support import python

SCRIPT = """
import sys
import tf1compat.v1 as tf

tf.enable_eager_execution()
tfe = tf.contrib.eager


class Line(tfe.Network):
    def __init__(self):
        super().__init__()
        self.layer = self.track_layer(tf.layers.Dense(1, use_bias=False, kernel_initializer=tf.ones_initializer()))

    def call(self, x):
        return self.layer(x)


line, mean = Line(), tfe.metrics.Mean()
optimizer = tf.contrib.opt.MomentumWOptimizer(0.5, 0.25, 0.0)
gradients = tfe.implicit_gradients(lambda x: tf.reduce_sum(line(x)))
batches = tfe.Iterator(tf.data.Dataset.from_tensor_slices([[[1.0]], [[3.0]]]))
for batch in batches.next(), next(batches):
    mean(batch)
    optimizer.apply_gradients(gradients(batch))
saver = tfe.Saver(line.variables)
path = saver.save(sys.argv[1])
line.variables[0].assign([[9.0]])
saver.restore(path)
print(line.variables[0].name, line.variables[0].numpy().item(), mean.result().numpy())
"""


@pytest.mark.process
def test_a_network_trains_and_is_restored(tmp_path):
    finished = python("-c", SCRIPT, tmp_path / "model")
    weight = (1 / 2 - 0.25 * 1) / 2 - 0.25 * 3
    assert finished.stdout.split() == ["line/dense/kernel:0", str(weight), "2.0"], finished.stderr
