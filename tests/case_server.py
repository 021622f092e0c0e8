"""Runs under the launcher, and runs each script named on standard input in a fork: TensorFlow is imported once."""

import gc
import json
import os
import runpy
import sys
import traceback

import tensorflow  # noqa: F401


def run(script, folder):
    os.chdir(folder)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv[:] = [script]
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        return 1 if stop.code else 0
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


# Or each fork would copy every page that its collector looks at.
gc.freeze()
for line in iter(sys.stdin.readline, ""):
    child = os.fork()
    if not child:
        status = run(*json.loads(line))
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    print(os.waitpid(child, 0)[1], flush=True)
