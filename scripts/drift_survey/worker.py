"""Runs one stage of the survey in this process's TensorFlow: `-m drift_survey.worker MODULE STAGE INPUT OUTPUT`."""

import importlib
import json
import os
import resource
import signal
import sys
import tempfile
import warnings
from pathlib import Path

from drift_survey import calls, inventory

DIED = {"error": ["abort"], "stage": "any", "message": "the process died"}
_SECONDS, _BYTES = 10, 8 << 30


def surviving(work, items):
    """`work(item)` for each item, in a child process that is replaced when it dies. None for an item that killed it."""
    results = []
    while len(results) < len(items):
        with tempfile.TemporaryFile("w+") as lines:
            child = os.fork()
            if not child:
                try:
                    resource.setrlimit(resource.RLIMIT_DATA, (_BYTES, _BYTES))
                    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                    for item in items[len(results) :]:
                        signal.alarm(_SECONDS)
                        print(json.dumps(work(item)), file=lines, flush=True)
                finally:
                    os._exit(0)
            os.waitpid(child, 0)
            lines.seek(0)
            results += map(json.loads, lines)
        results += [None] * (len(results) < len(items))
    return results


def invent(tf, functions):
    made = surviving(lambda path: calls.invent(tf, path, functions[path]), list(functions))
    return {path: found or [] for path, found in zip(functions, made)}


def observe(tf, plan):
    outcomes = iter(surviving(lambda call: calls.outcome(tf, call), [call for each in plan.values() for call in each]))
    return {path: {call: next(outcomes) or DIED for call in each} for path, each in plan.items()}


def main(module, stage, source, target):
    warnings.simplefilter("ignore")
    tf = importlib.import_module(module)
    tf.logging.set_verbosity(tf.logging.FATAL)
    stages = {"inventory": lambda tf, _: inventory.take(tf), "invent": invent, "observe": observe}
    Path(target).write_text(json.dumps(stages[stage](tf, json.loads(Path(source).read_text()))))


if __name__ == "__main__":
    main(*sys.argv[1:])
