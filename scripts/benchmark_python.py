"""What the repairs around TensorFlow cost, as a ratio to plain Python in the same run."""

import argparse
import timeit
from pathlib import Path

import numpy

from tf1compat import _neighbours


def ratio(repaired, plain, number, **names):
    timers = [timeit.Timer(statement, globals=names) for statement in (repaired, plain)]
    rounds = [[timer.timeit(number) for timer in timers] for _ in range(9)]
    ours_time, plain_time = (min(times) / number for times in zip(*rounds))
    return f"{ours_time / plain_time:5.2f} times  ({(ours_time - plain_time) * 1e9:+,.0f} ns)"


def main():
    modules = {"ours": _neighbours.load("numpy"), "real": numpy}
    for use in ("zeros", "zeros(3)", "array([1.0, 2.0])"):
        print(f"np.{use:<28}", ratio(f"ours.{use}", f"real.{use}", 50000, **modules))
    files = {"needs nothing": Path(timeit.__file__).read_bytes()}
    files["uses xrange"] = files["needs nothing"] + b"xrange"
    for label, source in files.items():
        timing = ratio(
            "ours(source, 'a.py', False)",
            "compile(source, 'a.py', 'exec')",
            5,
            source=source,
            ours=_neighbours.compile_source,
        )
        print(f"{'loading a file that ' + label:<31}", timing)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    main()
