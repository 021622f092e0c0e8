"""Finds Keras 2, which has lived in TensorFlow, then in `keras`, and now in `tf_keras`."""

import functools
import importlib
import importlib.util
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any, List, Optional

from tf1compat import errors
from tf1compat._backend import RELEASE, tf

#: A class, function or module of Keras. Which of them depends on the name asked for.
Member = Any

#: Where Keras 2 has kept the modules that it does not export, newest first.
_INTERNAL = {
    "backend": ["backend"],
    "base_layer": ["engine.base_layer"],
    "base_layer_utils": ["engine.base_layer_utils"],
    "callbacks": ["callbacks"],
    "functional": ["engine.functional"],
    "hdf5_format": ["saving.legacy.hdf5_format", "saving.hdf5_format"],
    "layer_utils": ["utils.layer_utils"],
    "merge": ["layers.merging.base_merge", "layers.merge"],
    "node": ["engine.node"],
    "optimizer_v1": ["optimizers.optimizer_v1", "optimizer_v1"],
    "save": ["saving.legacy.save", "saving.save"],
    "schedules": ["optimizers.schedules.learning_rate_schedule", "optimizer_v2.learning_rate_schedule"],
}

#: What holds no layer and no session also comes from TensorFlow's private copy, or from Keras 3.
_IN_TENSORFLOW = ("activations", "backend", "constraints", "initializers", "losses", "regularizers")
_IN_KERAS3 = ("datasets.", "preprocessing.", "utils.get_file", "utils.normalize", "utils.Progbar")
_SESSION_STATE = ("backend.get_session", "backend.set_session")


@functools.lru_cache(maxsize=None)
def _is_overwritten() -> bool:
    """Whether stand-alone Keras, which has neither `api` nor `src`, stands where TensorFlow's should."""
    spec = PathFinder.find_spec("keras")
    folders = spec.submodule_search_locations if spec else None
    if not folders:
        return False
    return not any(getattr(PathFinder.find_spec(name, folders), "origin", None) for name in ("api", "src"))


def _package() -> Optional[str]:
    if RELEASE < (2, 6):
        return "tensorflow.python.keras"
    if RELEASE < (2, 16):
        return None if _is_overwritten() else "keras"
    return "tf_keras" if importlib.util.find_spec("tf_keras") else None


def _pip_line() -> str:
    command = 'pip install "tf-keras=={}.{}.*"'.format(*RELEASE)
    metadata = importlib.import_module("importlib.metadata")
    try:
        metadata.distribution("tensorflow")
    except ImportError:
        # This is tensorflow-cpu or the like, which pip would overwrite to satisfy tf-keras.
        return f"{command} --no-deps"
    return command


def _required_package(wanted: str) -> str:
    package = _package()
    if package is None and RELEASE < (2, 16):
        raise errors.UnsupportedImportError(
            f"keras.{wanted} needs the Keras of TensorFlow {tf.__version__}, and an older one is installed over it.\n"
            'To have both, run: pip install "keras=={}.{}.*" && tf1compat setup --keras-only'.format(*RELEASE)
        )
    if package is None:
        raise errors.UnsupportedImportError(
            f"keras.{wanted} needs Keras 2 in session code, and TensorFlow {tf.__version__} comes with Keras 3.\n"
            f"Run: {_pip_line()}"
        )
    return package


def _follow(start: ModuleType, path: str) -> object:
    return functools.reduce(getattr, path.split("."), start)


def _without_keras2(path: str) -> object:
    module, _, name = path.partition(".")
    if module in _IN_TENSORFLOW and path not in _SESSION_STATE:
        source = importlib.import_module(f"tensorflow.python.keras.{module}")
        if module == "initializers":
            # The module's own attributes were chosen on import, while TensorFlow 2's behaviour was still on.
            source.populate_deserializable_objects()
            return source.LOCAL.ALL_OBJECTS.get(name) or getattr(source, name, None)
        return getattr(source, name, None)
    if path == "optimizers.Optimizer":  # stand-alone Keras 2.3 tests for it
        return importlib.import_module("tensorflow.python.keras.optimizer_v2.optimizer_v2").OptimizerV2
    if path.startswith(_IN_KERAS3) and PathFinder.find_spec("keras") and not _is_overwritten():
        return _follow(importlib.import_module("keras._tf_keras.keras"), path)
    return None


def _newer_homes(path: str) -> List[str]:
    """Later releases of Keras 2 gave some old names to new things, and moved the old things to `legacy`."""
    module, _, name = path.rpartition(".")
    return [f"{module}.legacy.{name}"] if module in ("optimizers", "utils") else []


@functools.lru_cache(maxsize=None)
def public(path: str) -> Member:
    """What `tf.keras.<path>` is in Keras 2's API for TensorFlow 1."""
    found = None if _package() else _without_keras2(path)
    if found is not None:
        return found
    api = importlib.import_module(f"{_required_package(path)}.api._v1.keras")
    for home in [*_newer_homes(path), path]:
        try:
            return _follow(api, home)
        except AttributeError:
            pass
    raise errors.UnsupportedNameError(
        f"keras.{path} is missing from the Keras 2 of TensorFlow {tf.__version__}.\nUse a release that has it."
    )


def layer_names() -> List[str]:
    """The layer classes that a model's config may name, inputs aside."""
    layers = public("layers")
    classes = [name for name in dir(layers) if isinstance(getattr(layers, name), type)]
    return [name for name in classes if name not in ("InputLayer", "InputSpec")]


@functools.lru_cache(maxsize=None)
def internal(module: str, name: str) -> Member:
    """A name that Keras 2 does not export."""
    if module == "backend" and not _package():
        return getattr(importlib.import_module("tensorflow.python.keras.backend"), name)
    package = _required_package(name)
    root = f"{package}.src" if importlib.util.find_spec(f"{package}.src") else package
    *earlier, last = (f"{root}.{home}" for home in _INTERNAL[module])
    for home in earlier:
        try:
            return getattr(importlib.import_module(home), name)
        except ModuleNotFoundError:
            pass
    return getattr(importlib.import_module(last), name)
