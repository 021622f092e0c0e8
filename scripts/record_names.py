"""Writes the public names of TensorFlow 1.15 into the catalog. Run it with a Python that has 1.15."""

import types
from pathlib import Path

import tensorflow as tf

TARGET = Path(__file__).resolve().parent.parent / "tf1compat" / "_catalog" / "public-1.15.txt"
# These have rows of their own in the catalog.
LISTED_ELSEWHERE = "compat.v1 compat.v2 compiler contrib core examples keras python pywrap_tensorflow tools".split()


def names(module, prefix=""):
    for name in dir(module):
        value = getattr(module, name)
        if name.startswith("_") or prefix + name in LISTED_ELSEWHERE or type(value).__module__ == "__future__":
            continue
        yield prefix + name
        if isinstance(value, types.ModuleType) and ("api" in value.__name__ or value.__name__.endswith(".flags")):
            yield from names(value, f"{prefix}{name}.")


if __name__ == "__main__":
    assert tf.__version__.startswith("1.15."), "run this with TensorFlow 1.15"
    TARGET.write_text("".join(name + "\n" for name in sorted(names(tf))))
