"""Writes tests/released/data: what a user of a release may have stored with it.

Run it with that release of tf1compat on PYTHONPATH, beside a TensorFlow 2 that has Keras 2.
"""

import contextlib
import inspect
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import tf1compat

TESTS = Path(__file__).resolve().parent.parent / "tests"
DATA = TESTS / "released" / "data"


def command(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "tf1compat", *arguments], stdout=subprocess.PIPE, **options).stdout


def record_commands():
    with tempfile.TemporaryDirectory() as folder:
        script = Path(shutil.copy(DATA / "old.py.txt", Path(folder, "train.py")))
        for name in ("scan", "migrate"):
            (DATA / f"{name}.json").write_bytes(command(name, "--format", "json", ".", cwd=folder))
        report = command("check", "--format", "json", "train.py", "new", cwd=folder)
        (DATA / "check.json").write_bytes(report.replace(os.fsencode(folder + os.sep), b""))
        command("migrate", "--write", ".", cwd=folder)
        shutil.copy(script, DATA / "migrated.py.txt")
        subprocess.run([sys.executable, "train.py", "new"], cwd=folder, check=True)
        for path in Path(folder).glob("new.[di]*"):
            shutil.copy(path, DATA / f"model{path.suffix}")
        against = ["--against", "lbfgs.record", "lbfgs.py"]
        command("compare", "--json", str(DATA / "compare.json"), *against, cwd=TESTS / "compare" / "data")


def record_cache():
    from tf1compat._speed.tuning.cache import Cache, Record
    from tf1compat._speed.tuning.choices import Choices

    with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(DATA / "cache")):
        cache = Cache("a machine", print)
    cache.store(["a graph"], Record(Choices(threads=2, inline=True), [["loss:0"]], True, 1.5))


def record_pickles():

    import inspect  # as the launcher serves it

    import cPickle
    import numpy as np
    import scipy.misc
    import scipy.stats
    import tensorflow as tf

    neighbours = {
        "module": np,
        "adapted": np.array,
        "restored": np.asscalar,
        "image": scipy.misc.bytescale,
        "loads": cPickle.loads,
        "signature": inspect.getargspec(lambda x: x),
        "mode": type(scipy.stats.mode(["a"]))("b", 2),
    }
    vocabulary = tf.contrib.learn.preprocessing.VocabularyProcessor(3).fit(["to be or"])
    supplied = {
        "hparams": tf.contrib.training.HParams(rate=0.5, sizes=[1, 2]),
        "vocabulary": vocabulary,
        "output": tf.contrib.seq2seq.BasicDecoderOutput(1, 2),
        "cell": tf.contrib.rnn.LayerNormBasicLSTMCell,
        "loss": tf.contrib.seq2seq.sequence_loss,
    }
    for name, values in (("neighbours", neighbours), ("supplied", supplied)):
        (DATA / f"{name}.pickle").write_bytes(pickle.dumps(values, 2))


def reachable():
    import tensorflow as tf

    from tf1compat import _catalog, restored
    from tf1compat._catalog import python_names

    paths = [(tf, path) for path, _ in _catalog.walk()] + [(tf1compat, name) for name in tf1compat.__all__]
    for found, path in [*paths, *((restored, path) for path in [*python_names.NAMES, *python_names.MODULES])]:
        with contextlib.suppress(AttributeError, ImportError):
            for name in path.split("."):
                found = getattr(found, name)
            yield found
            if inspect.ismodule(found) and found.__name__.startswith("tf1compat._"):
                yield from (value for name, value in vars(found).items() if not name.startswith("_"))
    # What these return may be of a class that has no name in the view.
    for name, module in list(sys.modules.items()):
        if name.startswith("tf1compat._legacy"):
            yield from (
                value for value in vars(module).values() if inspect.isclass(value) and hasattr(value, "_fields")
            )


def record_names():
    names = {}
    for value in reachable():
        if (inspect.isclass(value) or inspect.isfunction(value)) and str(value.__module__).startswith("tf1compat"):
            with contextlib.suppress(AttributeError, pickle.PicklingError):
                pickle.dumps(value)
                names.setdefault(value.__module__, set()).add(value.__qualname__)
    lines = [" ".join([module, *sorted(names[module])]) + "\n" for module in sorted(names)]
    (DATA / "names.txt").write_text("".join(lines))


if __name__ == "__main__":
    record_commands()
    record_cache()
    tf1compat.install()
    record_pickles()
    record_names()
