"""`for step in steps:` is a training loop that makes as many steps as the benchmark asks for, when it asks.

Each line on standard input is a number of steps, with "empty" after it for steps that run no kernel.
Started from a terminal, a model makes 100 steps and ends.
"""

import contextlib
import json
import resource
import statistics
import sys
import time

REPORT = "benchmark report: "


@contextlib.contextmanager
def _computing_nothing():
    """Steps keep their feeds, but fetch only a constant."""
    tf = sys.modules["__main__"].tf
    run, nothing = tf.Session.run, [tf.no_op(), tf.constant(0.0)]
    tf.Session.run = lambda session, fetches, feed_dict: run(session, nothing, feed_dict)
    yield
    del tf.Session.run


def setting(name, default):
    """From an argument such as `batch=128`."""
    return type(default)(dict(argument.split("=") for argument in sys.argv[1:]).get(name, default))


def _gpu_peak():
    """In KiB, like the process's own peak."""
    config = sys.modules["__main__"].tf.config.experimental
    is_known = hasattr(config, "get_memory_info") and config.get_visible_devices("GPU")
    return config.get_memory_info("GPU:0")["peak"] / 1024 if is_known else None


class Steps:
    loss = None

    def __iter__(self):
        made = 0
        for request in ["100"] if sys.stdin.isatty() else iter(sys.stdin.readline, ""):
            count, *is_empty = request.split()
            durations = []
            with _computing_nothing() if is_empty else contextlib.nullcontext():
                for _ in range(int(count)):
                    start = time.perf_counter()
                    yield made
                    durations.append(time.perf_counter() - start)
                    made += 1
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            report = {"seconds": statistics.median(durations), "loss": float(self.loss), "peak": peak}
            print(REPORT + json.dumps({**report, "gpu_peak": _gpu_peak()}), flush=True)


steps = Steps()
