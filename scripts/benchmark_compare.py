"""The time and the peak memory of `tf1compat compare`, beside those of training the same model for the same steps.

python scripts/benchmark_compare.py --reference old/bin/python --parameters 1e8 --steps 3
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL = """
import itertools, sys
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
width = round((float(sys.argv[1]) / 4) ** 0.5)
hidden = x = tf.placeholder(tf.float32, [8, width])
for layer in range(4):
    hidden = tf.tanh(tf.matmul(hidden, tf.get_variable("w%d" % layer, [width, width])))
train = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(tf.square(hidden)))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in itertools.count():
        session.run(train, {x: np.random.randn(8, width)})
"""


def measure(*arguments):
    """Seconds, and the megabytes of the largest process. The runs of `compare` follow one another."""
    start = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "tf1compat", *map(str, arguments)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return time.monotonic() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", default=sys.executable)
    parser.add_argument("--parameters", type=float, default=1e6)
    parser.add_argument("--steps", type=int, nargs="+", default=[10, 300])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "model.py")
        script.write_text(MODEL)
        for steps in options.steps:
            model = "--max-steps", steps, script, options.parameters
            plain, compared = measure("run", *model), measure("compare", "--reference", options.reference, *model)
            print(
                f"{options.parameters:.0e} parameters, {steps} steps: compare {compared[0]:.0f} s, "
                f"{compared[1]:.0f} MB; run {plain[0]:.0f} s, {plain[1]:.0f} MB; "
                f"ratios {compared[0] / plain[0]:.1f} and {compared[1] / plain[1]:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
