"""The records of scripts/record_lambdas.py."""

import base64
import builtins
import json
import marshal
import os
import runpy
import types
from pathlib import Path

from tf1compat import _lambdas

FOLDER = Path(__file__).parent / "recorded"
RECORDER = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "record_lambdas.py"))
OLD = ["2.7", "3.5", "3.6", "3.7"]
NEW = ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13"]


def records(python):
    return json.loads((Path(os.environ.get("LAMBDA_RECORDS", FOLDER)) / f"python-{python}.json").read_text())


def recorded(python, text):
    return next(record["dump"] for record in records(python) if text in record["source"])


def converted(dump):
    return _lambdas.for_this_python({"name": "steer", "function": dump, "function_type": "lambda"})["function"]


def cell(value):
    return (lambda: value).__closure__[0]


def load(dump, namespace):
    """As Keras loads a function."""
    text, defaults, closure = dump
    code = marshal.loads(text.encode("raw_unicode_escape") if "\0" in text else base64.b64decode(text))
    cells = tuple(map(cell, closure or ()))
    namespace["__builtins__"] = builtins
    return types.FunctionType(code, namespace, None, defaults and tuple(defaults), cells)


def outcomes(dump):
    return [RECORDER["outcome"](lambda namespace: load(dump, namespace), given) for given in RECORDER["INPUTS"]]
