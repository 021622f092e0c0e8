import importlib
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tf1compat import _neighbours

HERE = Path(__file__).parent


def recorded(name):
    return json.loads((HERE / "recorded" / f"{name}.json").read_text())


def execute(source, python2=False, **namespace):
    """Runs `source` with its repairs, and returns its namespace."""
    _neighbours.prepare_globals(namespace, python2)
    exec(_neighbours.compile_source(textwrap.dedent(source).encode(), "script.py", python2), namespace)
    return namespace


def launch(script, *options):
    command = [sys.executable, "-m", "tf1compat", "run", *options, str(script)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def load(name):
    return _neighbours.load(name) if _neighbours.serves(name.partition(".")[0]) else importlib.import_module(name)


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(item) for key, item in value.items()}
    if isinstance(value, list):
        return [approximately(item) for item in value]
    return pytest.approx(value, rel=1e-7, abs=1e-10, nan_ok=True) if isinstance(value, float) else value


def importer(name, globals=None, locals=None, fromlist=(), level=0):
    """An `__import__` that gives what the launcher gives the user's code."""
    module = load(name)
    for member in fromlist or ():
        if member.isidentifier() and hasattr(module, "__path__") and not hasattr(module, member):
            load(f"{name}.{member}")
    return module if fromlist else load(name.partition(".")[0])
