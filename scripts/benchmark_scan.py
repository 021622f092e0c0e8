"""Times `tf1compat scan` against `ast.parse` on generated TF1 code. Each runs as a process of its own."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEADER = "import os\nimport numpy as np\nimport tensorflow as tf\n\nslim = tf.contrib.slim\n"
UNIT = '''

def tower_{n}(images, labels, depth={n}, is_training=True):
    """A classifier and its train op."""
    with tf.variable_scope("tower_{n}"):
        net = slim.conv2d(images, depth, [3, 3], scope="conv")
        for index in range(3):
            net = tf.layers.batch_normalization(net, training=is_training)
            net = tf.maximum(0.2 * net, net)
        logits = tf.layers.dense(tf.reshape(net, [-1, depth * 49]), 10)
    # Rare classes weigh more.
    weights = np.array([1.0 / (1 + count) for count in labels.counts], dtype=np.float)
    loss = tf.losses.sparse_softmax_cross_entropy(labels.ids, logits, weights)
    if not is_training:
        return loss, None
    settings = {{"rate": 0.001, "folder": os.path.join("runs", str(depth))}}
    optimizer = tf.train.AdamOptimizer(settings["rate"])
    print("tower %d has %d weights" % (depth, len(weights)))
    return loss, optimizer.minimize(loss)
'''
SIZES = [(100_000, 500), (100_000, 100_000), (1_000_000, 500)]
PARSE = "import ast, pathlib, sys\nfor path in pathlib.Path(sys.argv[1]).glob('*.py'): ast.parse(path.read_bytes())"


def generate(folder, lines, lines_per_file):
    units = lines_per_file // UNIT.count("\n")
    for file in range(lines // lines_per_file):
        Path(folder, f"model_{file}.py").write_text(HEADER + "".join(UNIT.format(n=n) for n in range(units)))


def measure(*arguments):
    """Wall seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the best of this many counts")
    parser.add_argument("--small", action="store_true", help="only the first size")
    options = parser.parse_args()
    rounds = range(options.rounds)
    print("    lines  files   ast.parse    scan  ratio   memory")
    for lines, lines_per_file in SIZES[:1] if options.small else SIZES:
        with tempfile.TemporaryDirectory() as folder:
            generate(folder, lines, lines_per_file)
            pairs = [(measure("-c", PARSE, folder), measure("-m", "tf1compat", "scan", folder)) for _ in rounds]
        (parsing, _), (scanning, memory) = (min(column) for column in zip(*pairs))
        sizes = f"{lines:9,} {lines // lines_per_file:6,}"
        print(f"{sizes} {parsing:9.2f} s {scanning:5.2f} s {scanning / parsing:6.2f} {memory:5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
