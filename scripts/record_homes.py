"""Writes into the catalog the name under which TensorFlow 1.15 pickles each function and class. Run it with 1.15."""

import collections
import importlib
import pickle
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import tensorflow as tf  # noqa: E402

from tf1compat import _catalog  # noqa: E402

TARGET = ROOT / "tf1compat" / "_catalog" / "homes-1.15.txt"
PRIVATE = ("_api", "_keras", "compiler", "core", "examples", "python", "tools")


def reach(path):
    parent, _, name = path.rpartition(".")
    try:
        return getattr(reach(parent) if parent else tf, name)
    except AttributeError:
        return importlib.import_module(f"tensorflow.{path}")


def home_of(path):
    """The module and the name in a pickle, or None."""
    try:
        value = reach(path)
        pickle.dumps(value)
        return value.__module__.replace("tensorflow_core.", "tensorflow."), value.__qualname__
    except (AttributeError, ImportError, TypeError, pickle.PicklingError):
        return None


def lines():
    grouped = collections.defaultdict(list)
    for path, entry in _catalog.walk():
        home = None if entry.is_module or path.partition(".")[0] in PRIVATE else home_of(path)
        if (
            home
            and home[0].startswith(("tensorflow.", "tensorflow_estimator.", "keras_preprocessing."))
            and "." not in home[1]
        ):
            module, _, name = path.rpartition(".")
            grouped[module or ".", home[0].replace("tensorflow.", ".", 1)].append(
                name if name == home[1] else f"{name}={home[1]}"
            )
    return [" ".join([*key, *names]) + "\n" for key, names in sorted(grouped.items())]


if __name__ == "__main__":
    assert tf.__version__.startswith("1.15."), "run this with TensorFlow 1.15"
    TARGET.write_text("".join(lines()))
