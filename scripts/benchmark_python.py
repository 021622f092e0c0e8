"""What the repairs around TensorFlow cost, as a ratio to plain Python in the same run."""

import argparse
import timeit
from pathlib import Path

import numpy

from tf1compat import _neighbours


def ratio(repaired, plain, number, steps=1, **names):
    timers = [timeit.Timer(statement, globals=names) for statement in (repaired, plain)]
    rounds = [[timer.timeit(number) for timer in timers] for _ in range(9)]
    ours_time, plain_time = (min(times) / number / steps for times in zip(*rounds))
    return f"{ours_time / plain_time:5.2f} times  ({(ours_time - plain_time) * 1e9:+,.0f} ns)"


#: The body of a loop, and whether it is read as Python 2.
LOOPS = [
    ("total += values[i]", False),
    ("values[i] = total * 2", False),
    ("values[i] += abs(total)", False),
    ("values[rows]", False),
    ("word == 'a'", False),
    ("total += values[i] * 2", True),
    ("word in vocabulary", True),
    ("vocabulary.get(word, 0)", True),
    ("word.split(',')", True),
]


def loop_ratio(body, python2):
    source = f"""import numpy as np
def loop(values=np.zeros(1000), total=0.0, word="a", vocabulary=dict(a=1)):
    rows = [0, 1, 2]
    for i in list(range(1000)):
        {body}
"""
    ours, plain = {}, {}
    exec(_neighbours.compile_source(source.encode(), "a.py", python2), ours)
    exec(source, plain)
    return ratio("ours()", "real()", 20, 1000, ours=ours["loop"], real=plain["loop"])


def main():
    for body, python2 in LOOPS:
        print(f"{body + ' (Python 2)' * python2:<36}", loop_ratio(body, python2))
    modules = {"ours": _neighbours.load("numpy"), "real": numpy}
    for use in ("zeros", "zeros(3)", "array([1.0, 2.0])"):
        print(f"np.{use:<28}", ratio(f"ours.{use}", f"real.{use}", 50000, **modules))
    files = {"needs nothing": Path(timeit.__file__).read_bytes()}
    files["uses xrange"] = files["needs nothing"] + b"xrange"
    files["imports NumPy"] = files["needs nothing"] + b"import numpy"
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
