"""Records what TensorFlow 1.15 gives for the probes in tests/probes. Run it with a Python that has 1.15.

Usage: record_probes.py [AREA[:PROBE]...]
"""

import json
import sys
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import tensorflow as tf  # noqa: E402

from tests.probes import kit  # noqa: E402


def record(area, only):
    """Returns the number of probes that failed."""
    path = kit.RECORDED / f"{area}.json"
    probes = kit.probes(area)
    earlier = json.loads(path.read_text()) if only and path.exists() else {}
    results = {name: result for name, result in earlier.items() if name in probes}
    failures = 0
    for name in [only] if only else probes:
        tf.reset_default_graph()
        try:
            result = kit.plain(probes[name](tf))
            if kit.proves_nothing(result):
                raise ValueError("the result holds only null, zero or NaN, so it would pass on garbage")
            results[name] = result
        except Exception:
            print(f"{area}:{name} failed\n{traceback.format_exc(limit=-3)}", file=sys.stderr)
            failures += 1
    lines = [f"{json.dumps(name)}:{json.dumps(results[name], separators=(',', ':'))}" for name in sorted(results)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return failures


if __name__ == "__main__":
    assert tf.__version__.startswith("1.15."), "run this with TensorFlow 1.15"
    tf.logging.set_verbosity(tf.logging.ERROR)
    wanted = [argument.partition(":") for argument in sys.argv[1:] or kit.areas()]
    sys.exit(bool(sum(record(area, only) for area, _, only in wanted)))
