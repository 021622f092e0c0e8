"""`for step in steps:` is a training loop that makes as many steps as the benchmark asks for, when it asks.

Each line on standard input is a number of steps, with "traced" after it for the time within kernels.
Started from a terminal, a model makes 100 steps and ends.
"""

import contextlib
import json
import resource
import statistics
import sys
import time

REPORT = "benchmark report: "


def _seconds_in_kernels(metadata):
    """For how long at least one kernel was running."""
    spans = sorted(
        (node.all_start_nanos + node.op_start_rel_nanos, node.all_start_nanos + node.op_end_rel_nanos)
        for device in metadata.step_stats.dev_stats
        for node in device.node_stats
        if node.all_start_nanos and "/job:" in device.device
    )
    busy = reached = 0
    for start, end in spans:
        busy += max(0, end - max(start, reached))
        reached = max(reached, end)
    return busy / 1e9


@contextlib.contextmanager
def _tracing(durations):
    tf = sys.modules["__main__"].tf
    run = tf.Session.run

    def traced(session, fetches, feed_dict):
        metadata = tf.RunMetadata()
        results = run(session, fetches, feed_dict, tf.RunOptions(trace_level=tf.RunOptions.SOFTWARE_TRACE), metadata)
        durations.append(_seconds_in_kernels(metadata))
        return results

    tf.Session.run = traced
    yield
    del tf.Session.run


class Steps:
    loss = None

    def __iter__(self):
        made = 0
        for request in ["100"] if sys.stdin.isatty() else iter(sys.stdin.readline, ""):
            count, *is_traced = request.split()
            durations = []
            with _tracing(durations) if is_traced else contextlib.nullcontext():
                for _ in range(int(count)):
                    start = time.perf_counter()
                    yield made
                    if not is_traced:
                        durations.append(time.perf_counter() - start)
                    made += 1
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            report = {"seconds": statistics.median(durations), "loss": float(self.loss), "peak": peak}
            print(REPORT + json.dumps(report), flush=True)


steps = Steps()
