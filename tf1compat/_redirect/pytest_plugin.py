"""`pytest --tf1`. Does nothing without the flag."""

import ast
import importlib
import types
from typing import Any

from tf1compat import _patches, _redirect, errors


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("tf1compat")
    group.addoption("--tf1", action="store_true", help="give the tests and the code under test TensorFlow 1.15's names")
    group.addoption("--tf1-include", action="append", default=[], metavar="PACKAGE", help="treat it as your code")
    group.addoption("--tf1-exclude", action="append", default=[], metavar="PACKAGE", help="treat it as a library")
    group.addoption("--tf1-seed", type=int, metavar="N", help="draw the same numbers on every release")


def _repair_test_modules() -> None:
    """pytest compiles test modules itself, to rewrite their assertions."""
    from tf1compat import _neighbours
    from tf1compat._redirect import sources

    rewrite: Any = importlib.import_module("_pytest.assertion.rewrite")
    rewrite_asserts, exec_module = rewrite.rewrite_asserts, rewrite.AssertionRewritingHook.exec_module

    def repair_and_rewrite(tree: ast.Module, *arguments: Any, **options: Any) -> None:
        tree.body = _neighbours.repair_tree(tree).body
        rewrite_asserts(tree, *arguments, **options)

    def prepare_and_exec(hook: Any, module: types.ModuleType) -> None:
        sources.prepare(vars(module))
        exec_module(hook, module)

    _patches.replace("pytest rewriting", rewrite, "rewrite_asserts", repair_and_rewrite)
    _patches.replace("pytest rewriting", rewrite.AssertionRewritingHook, "exec_module", prepare_and_exec)
    # A cache of its own, so that a run without the flag never picks up repaired code.
    _patches.replace("pytest rewriting", rewrite, "PYC_TAIL", ".tf1" + rewrite.PYC_TAIL)


def pytest_load_initial_conftests(early_config: Any) -> None:
    options = early_config.known_args_namespace
    if options.tf1:
        try:
            _redirect.install(include=options.tf1_include, exclude=options.tf1_exclude, seed=options.tf1_seed)
        except errors.Error as error:
            raise importlib.import_module("pytest").UsageError(str(error)) from error
        _repair_test_modules()
