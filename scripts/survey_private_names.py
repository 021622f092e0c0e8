"""Describes the private modules of the installed TensorFlow, for record_private_names.py.

Usage: survey_private_names.py OUTPUT.json
"""

import functools
import importlib
import inspect
import json
import re
import sys
import types
from pathlib import Path

import tensorflow

PUBLIC = Path(__file__).resolve().parent.parent / "tf1compat" / "_catalog" / "public-1.15.txt"
ROOTS = ("compiler", "core", "python")
# Tests and programs, which act when imported; and Keras and Estimator, which have catalog files of their own.
SKIPPED = re.compile(
    r"_test$|_tests?\.|\.tests?\.|testlib|testdata|test_base|_benchmarks?$|\.benchmarks\.|\.examples\b"
    r"|^python\.(keras|estimator)\b|\.api\.generator|pywrap_tensorflow_internal"
)


def short(module_name):
    return re.sub(r"^tensorflow(_core)?\.", "", module_name) if str(module_name).startswith("tensorflow") else ""


def module_paths():
    folder = Path(importlib.import_module("tensorflow.python.framework.ops").__file__).parents[2]
    for root in ROOTS:
        for file in sorted((folder / root).rglob("*.py")):
            path = ".".join(file.relative_to(folder).with_suffix("").parts)
            if not SKIPPED.search(path):
                yield re.sub(r"\.__init__$", "", path)


def parameters(function):
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


def describe(value):
    """Its identity in this process, its kind, the module that defines it, and what tells it from a namesake."""
    if isinstance(value, types.ModuleType):
        return [id(value), "module", short(value.__name__), []]
    if isinstance(value, type):
        return [id(value), "class", short(value.__module__), [name for name in vars(value) if name[:2] != "__"]]
    if inspect.isroutine(value):
        return [id(value), "function", short(getattr(value, "__module__", "")), parameters(value)]
    mark = repr(value) if isinstance(value, (bytes, float, int, str)) else type(value).__name__
    return [id(value), "value", "", [mark]]


def private_modules():
    """None stands for a module that is there but cannot be imported."""
    modules = {}
    for path in module_paths():
        try:
            modules[path] = importlib.import_module(f"tensorflow.{path}")
        except (Exception, SystemExit):
            modules[path] = None
    return {
        path: module and {name: describe(value) for name, value in list(vars(module).items()) if name[:2] != "__"}
        for path, module in modules.items()
    }


def public_objects():
    root = tensorflow if tensorflow.__version__.startswith("1.") else tensorflow.compat.v1
    found = {}
    for path in PUBLIC.read_text().split():
        try:
            found[path] = functools.reduce(getattr, path.split("."), root)
        except (AttributeError, ImportError):
            pass
    return found


if __name__ == "__main__":
    output = Path(sys.argv.pop())
    public = public_objects()
    survey = {
        "release": [int(part) for part in tensorflow.__version__.split(".")[:2]],
        "public": {path: id(value) for path, value in public.items()},
        "private": private_modules(),
    }
    output.write_text(json.dumps(survey))
