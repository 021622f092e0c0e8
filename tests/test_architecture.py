"""The rules of docs/architecture.md, checked from the source."""

import ast
import importlib
import re

import pytest

from tests.support import RELEASE, ROOT, python

PACKAGE = ROOT / "tf1compat"
OPEN_TO_ALL = {"errors", "_patches", "_project", "_proxy", "_repairs", "_types"}
# These run in the reference Python, which has nothing of ours.
STAND_ALONE = ["_sandbox.bootstrap"] + [
    f"_compare.{name}"
    for name in "blame calls distance follower probes recorder releases sums taps tracer watcher".split()
]
MAY_IMPORT = {
    "_backend": [],
    "_catalog": [],
    "_check": ["_backend", "_graph", "_old_keras.finding", "_train"],
    "_compare": [],
    "_export": ["_backend", "_graph", "_legacy"],
    "_former_paths": [],
    "_graph": ["_backend"],
    "_lambdas": ["_catalog.python_names", "_neighbours"],
    "_legacy": ["_backend", "_graph", "_lambdas", "_train"],
    "_neighbours": ["_catalog.python_names", "_catalog.rows"],
    "_old_keras": ["_backend", "_graph", "_lambdas", "_legacy", "_neighbours", "_redirect"],
    "_pickling": ["_backend", "_catalog"],
    "_redirect": ["_neighbours", "_old_keras"],
    "_sandbox": ["_redirect.settings"],
    "_scan": ["_catalog", "_neighbours.depth", "_neighbours.python2_syntax"],
    "_setup": ["__version__", "_catalog", "_old_keras", "_redirect.settings", "_scan"],
    "_speed": ["_backend", "_graph"],
    "_train": ["_backend", "_graph"],
    "restored": ["_neighbours"],
    "v1": ["_backend", "_catalog", "_graph", "_legacy", "_pickling", "_redirect", "_speed"],
}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).replace(".__init__", ""): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def is_within(name, *packages):
    return any(name == package or name.startswith(package + ".") for package in packages)


def imports(module):
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level or is_within(module, *STAND_ALONE), f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_parts_import_only_what_they_may(part):
    inner = [other for other in MAY_IMPORT if other.startswith(part + ".")]
    allowed = [f"tf1compat.{name}" for name in (part, *MAY_IMPORT[part], *OPEN_TO_ALL)]
    modules = [module for module in MODULES if is_within(module, part) and not is_within(module, *inner)]
    ours = [(module, name) for module in modules for name in imports(module) if is_within(name, "tf1compat")]
    assert modules
    assert [(module, name) for module, name in ours if not is_within(name, *allowed)] == []


def test_every_part_has_a_rule():
    parts = {module.partition(".")[0] for module in MODULES}
    assert parts - set(MAY_IMPORT) - OPEN_TO_ALL == {"__init__", "__main__", "_cli"}


def test_only_the_backend_and_the_recorder_import_tensorflow():
    modules = [module for module in MODULES if not is_within(module, "_backend", *STAND_ALONE)]
    assert [module for module in modules if any(is_within(name, "tensorflow") for name in imports(module))] == []


def test_only_the_backend_and_the_recorder_test_the_release():
    modules = [module for module in MODULES if not is_within(module, "_backend", *STAND_ALONE, "_catalog")]
    pattern = re.compile(r"\btf\.(__version__|VERSION)\s*(\.startswith|\.split|[<>=!]=?)")
    assert [module for module in modules if pattern.search(MODULES[module].read_text(encoding="utf-8"))] == []


def test_every_module_imports(tf1):
    """Neither ruff nor mypy notices a standard library name that is newer than Python 3.7."""
    skipped = ["__init__", "__main__", "_sandbox.bootstrap", "_redirect.bootstrap"]
    if RELEASE < (2, 0):
        # 1.15 is given the real thing instead.
        skipped += ["_backend", "_legacy"]
    failed = {}
    for module in MODULES:
        try:
            is_within(module, *skipped) or importlib.import_module(f"tf1compat.{module}")
        except importlib.import_module("tf1compat.errors").UnsupportedImportError:
            pass
        except Exception as error:
            failed[module] = repr(error)
    assert failed == {}


def test_importing_the_package_and_the_catalog_leaves_tensorflow_alone():
    code = "import sys, tf1compat, tf1compat._catalog as c; list(c.walk()); dir(tf1compat); print(sorted(sys.modules))"
    loaded = python("-c", code).stdout
    assert "'tf1compat._catalog'" in loaded and "'tensorflow'" not in loaded and "'numpy'" not in loaded
