"""What tests of different folders share."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow

ROOT = Path(__file__).resolve().parent.parent
RELEASE = tuple(int(part) for part in tensorflow.__version__.split(".")[:2])
HAS_KERAS2 = RELEASE < (2, 16) or importlib.util.find_spec("tf_keras") is not None
#: An interpreter with TensorFlow 1.15, if there is one.
REAL_REFERENCE = os.environ.get("TF1COMPAT_REFERENCE_PYTHON", "")
# Spares a process the two seconds in which TensorFlow loads Keras 3. The whole scripts of `cases` run without this.
_QUICK_START = {} if HAS_KERAS2 else {"TF_USE_LEGACY_KERAS": "1"}
#: The environment for a process that needs Keras 3 after all.
WITH_KERAS = {"TF_USE_LEGACY_KERAS": ""}

needs_keras2 = pytest.mark.skipif(not HAS_KERAS2, reason="needs Keras 2")
after_original = pytest.mark.skipif(RELEASE < (2, 0), reason="on 1.15 the view gives the real thing")


def has_gpu():
    return bool(tensorflow.config.experimental.list_physical_devices("GPU"))


def quick_environment():
    return {**os.environ, **_QUICK_START}


def python(*arguments, env=None, timeout=180, **options):
    """Runs this interpreter in another process, and returns the finished process with its output as text."""
    command = [sys.executable, *map(str, arguments)]
    environment = {**quick_environment(), **(env or {})}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=timeout, **options)


def cli(*arguments, **options):
    return python("-m", "tf1compat", *arguments, **options)
