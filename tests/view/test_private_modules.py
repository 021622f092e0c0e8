"""Each private module of 1.15 imports, as itself or as a stand-in, on a release that lacks it."""

import importlib
from pathlib import Path

import pytest

from tests.support import HAS_KERAS2, after_original
from tf1compat import _backend, _catalog, errors

RECORD = Path(__file__).parent / "data" / "private_modules.txt"
pytestmark = pytest.mark.usefixtures("tf1")


def load(path):
    return importlib.import_module(f"tf1compat.v1.{path}")


def recorded():
    """A line holds a package and its modules."""
    lines = map(str.split, RECORD.read_text().splitlines())
    return {f"{package}.{name}" for package, *names in lines for name in names}


def installed():
    folder = Path(importlib.import_module("tensorflow.python.framework.ops").__file__).parents[2]
    files = [file for root in _catalog._PRIVATE_ROOTS for file in (folder / root).rglob("*")]
    paths = [file.relative_to(folder).with_suffix("").parts for file in files if file.suffix in (".py", ".so")]
    return {".".join(path[:end]) for path in paths for end in range(2, len(path) + 1) if path[end - 1] != "__init__"}


@pytest.mark.skipif(not _backend.IS_ORIGINAL, reason="it reads 1.15's files")
def test_the_record_is_complete():
    assert recorded() == installed()


@after_original
def test_every_module_that_is_gone_imports():
    gone, wrong = sorted(recorded() - installed()), {}
    for path in gone:
        try:
            load(path)
        except ImportError as error:
            if HAS_KERAS2 or "tf-keras" not in str(error):
                wrong[path] = str(error)
    assert len(gone) > 20 and wrong == {}


@after_original
@pytest.mark.parametrize(
    "module, name, way_out",
    [
        ("python.keras.engine", "training_arrays", "train_on_batch"),
        ("python.keras.engine.training_generator", "fit_generator", "train_on_batch"),
        ("python.autograph.pyct", "compiler", "public API"),
        ("python.autograph.pyct.compiler", "ast_to_source", "public API"),
    ],
)
def test_it_raises_on_use_or_under_a_guard(module, name, way_out):
    statement, namespace = f"from tf1compat.v1.{module} import {name} as x", {}
    exec(statement, namespace)
    with pytest.raises(errors.UnsupportedError, match=way_out):
        namespace["x"]()
    exec(f"try: {statement}\nexcept ImportError: x = None", namespace)
    assert namespace["x"] is None and _catalog.lookup(f"{module}.{name}")[1].is_unsupported


@pytest.mark.parametrize("path", ["python.autograph.utils.py_func", "python.keras.layers.normalization_v2"])
def test_a_module_that_some_releases_have_is_the_real_one_there(path):
    module = load(path)
    assert getattr(type(module), "refused", False) == (path not in installed())
