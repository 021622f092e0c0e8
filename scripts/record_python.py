"""Records what old NumPy, SciPy and Python do, for tests/neighbours.

Run it with Python 3.7, NumPy 1.18, SciPy 1.1 and Pillow, and name a Python 2.7:

    python scripts/record_python.py python2.7
"""

import importlib
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent / "tests" / "neighbours"
SURVEYED = """numpy numpy.lib numpy.linalg numpy.random scipy scipy.integrate scipy.interpolate scipy.linalg scipy.misc
    scipy.ndimage scipy.optimize scipy.signal scipy.sparse scipy.sparse.linalg scipy.spatial.distance scipy.special
    scipy.stats""".split()


def public_names(path):
    module = importlib.import_module(path)
    names = dir(module) if path == "numpy" else getattr(module, "__all__", dir(module))
    kept = [name for name in names if name[0] != "_" and not isinstance(getattr(module, name), type(sys))]
    return " ".join(sorted(set(kept) - {"absolute_import", "division", "print_function"}))


def python2_output(python2):
    programs = TESTS / "data" / "python2"
    with tempfile.TemporaryDirectory() as folder:
        for source in programs.rglob("*.py2"):
            copy = Path(folder, source.relative_to(programs)).with_suffix(".py")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source.read_bytes())
        scripts = sorted(Path(folder).glob("*.py"))
        return {script.stem: subprocess.check_output([python2, str(script)], text=True) for script in scripts}


def main(python2):
    expressions = runpy.run_path(str(TESTS / "expressions.py"))
    results = {}
    for expression in expressions["read"]():
        with tempfile.TemporaryDirectory() as parent:
            folder = tempfile.mkdtemp(dir=parent)
            results[expression] = expressions["evaluate"](expression, folder, importlib.import_module, str)
    names = {path: public_names(path) for path in SURVEYED}
    for name, table in {"expressions": results, "names": names, "python2": python2_output(python2)}.items():
        rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
        (TESTS / "recorded").mkdir(exist_ok=True)
        (TESTS / "recorded" / f"{name}.json").write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
