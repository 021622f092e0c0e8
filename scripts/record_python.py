"""Records what old libraries and Python 2 do, for tests/neighbours. Run it with Python 3.7.

record_python.py names               with NumPy 1.18, SciPy 1.1 and Pillow
record_python.py python2 python2.7   names the interpreter
record_python.py snippets [LIBRARY]  with NumPy 1.16, SciPy 1.1, pandas 0.24.2, scikit-learn 0.19.2, h5py 2.10,
                                     PyYAML 3.13, Pillow 6.2, protobuf 3.6 and setuptools 49. `dated` needs NumPy 1.15.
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


def write(name, table):
    rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items())
    path = TESTS / "recorded" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{{\n{rows}\n}}\n")


def record_names():
    expressions = runpy.run_path(str(TESTS / "expressions.py"))
    results = {}
    for expression in expressions["read"]():
        with tempfile.TemporaryDirectory() as parent:
            folder = tempfile.mkdtemp(dir=parent)
            results[expression] = expressions["evaluate"](expression, folder, importlib.import_module, str)
    write("expressions", results)
    write("names", {path: public_names(path) for path in SURVEYED})


def record_python2(python2):
    write("python2", python2_output(python2))


def record_snippets(*libraries):
    snippets = runpy.run_path(str(TESTS / "snippets.py"))
    for library in libraries or snippets["LIBRARIES"]:
        preamble, listed = snippets["read"](library)
        results = {}
        for snippet in listed:
            with tempfile.TemporaryDirectory() as folder:
                results[snippet], error = snippets["evaluate"](preamble, snippet, folder)
            if error is not None:
                print(f"{snippet}\n    raises {error!r}")
        write(f"snippets/{library}", results)


if __name__ == "__main__":
    {"names": record_names, "python2": record_python2, "snippets": record_snippets}[sys.argv[1]](*sys.argv[2:])
