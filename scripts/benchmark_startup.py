"""What `tf1compat run` adds to the start-up time and the peak memory of a script that opens a session."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRIPT = "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()\ntf.Session().run(tf.constant(1))\n"
LAUNCHERS = {"python": [], "python again": [], "tf1compat run": ["-m", "tf1compat", "run"]}


def measure(command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    return time.perf_counter() - start, usage.ru_maxrss


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "open_session.py"
        script.write_text(SCRIPT)
        commands = [[sys.executable, *launcher, str(script)] for launcher in LAUNCHERS.values()]
        measure(commands[-1])  # fills the file cache
        samples = zip(*([measure(command) for command in commands] for _ in range(rounds)))
        medians = [[statistics.median(column) for column in zip(*rows)] for rows in samples]
    for name, (seconds, memory) in zip(LAUNCHERS, medians):
        print(f"{name:14} {seconds:5.2f} s  time x{seconds / medians[0][0]:.3f}  memory x{memory / medians[0][1]:.3f}")


if __name__ == "__main__":
    main()
