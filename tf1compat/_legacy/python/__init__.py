"""What NumPy, SciPy, the standard library and Python 3 removed, restored for the user's code only."""

import ast
import importlib
from types import CodeType, ModuleType
from typing import Optional


def serves(top_level_name: str) -> bool:
    return False


def load(dotted_name: str) -> ModuleType:
    return importlib.import_module(dotted_name)


def compile_source(source: bytes, path: str, python2: bool) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


def repair_tree(tree: ast.Module) -> ast.Module:
    return tree


def prepare_globals(namespace: dict, python2: bool) -> None:
    pass


def hint(error: BaseException) -> Optional[str]:
    return None
