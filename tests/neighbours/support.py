import json
import subprocess
import sys
import textwrap
from pathlib import Path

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
