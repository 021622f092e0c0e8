"""Compiles the user's files, with the repairs that only the syntax tree allows."""

import ast
import importlib.util
import warnings
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType
from typing import Optional, Sequence, Set

from tf1compat import _repairs, errors
from tf1compat._neighbours import depth, old_protobuf, rewrite
from tf1compat._neighbours.kinds import Namespace

PYTHON2_ADVICE = "this is Python 2: run it with `python -m tf1compat run --python2`"
#: Marks the namespace of a module that is translated from Python 2.
PYTHON2_MARK = "__tf1compat_python2__"
#: The files that were compiled here, and so are the user's.
COMPILED: Set[str] = set()


def compile_source(source: bytes, path: str, python2: bool) -> CodeType:
    """The code of a user's file. Line numbers are those of the file."""
    COMPILED.add(path)
    try:
        return depth.with_room_if_needed(lambda: _compile(source, path, python2))
    except RecursionError:
        # Since 3.12, Python compiles deeper text than it does trees, whatever the limit.
        advice = "has an expression that is too deep to be rewritten. Split the longest one."
        if python2:
            raise errors.UnsupportedError(f"{path} {advice}") from None
    code = compile(source, path, "exec", dont_inherit=True)
    warnings.warn_explicit(f"Removed methods and builtins are not restored: it {advice}", RuntimeWarning, path, 1)
    return code


def _compile(source: bytes, path: str, python2: bool) -> CodeType:
    if old_protobuf.is_refused(source):
        tree = old_protobuf.repair(_parse(source, path), path)
        if tree is not None:
            return compile(_translate_tree(tree, path) if python2 else tree, path, "exec", dont_inherit=True)
    if python2:
        translated = _translate(source, path)
        if translated is not None:
            return translated
    try:
        code = compile(source, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        if not python2 and _is_python2(source):
            error.msg = f"{error.msg} ({PYTHON2_ADVICE})"
            error.args = (error.msg, *error.args[1:])
        raise
    if not rewrite.may_need_repair(code):
        return code
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the first pass has shown them
        return compile(rewrite.repair(ast.parse(source, path)), path, "exec", dont_inherit=True)


def _parse(source: bytes, path: str) -> ast.Module:
    try:
        return ast.parse(source, path)
    except SyntaxError:
        from tf1compat._neighbours import python2_syntax

        return python2_syntax.parse(importlib.util.decode_source(source), path)[0]


def _translate_tree(tree: ast.Module, path: str) -> ast.Module:
    from tf1compat._neighbours import python2_rewrite

    _repairs.note(path, "translated from Python 2")
    return python2_rewrite.translate(tree, path)


def repair_tree(tree: ast.Module) -> ast.Module:
    """Repairs uses of removed methods and builtins, in place."""
    return depth.with_room(lambda: rewrite.repair(tree))


def prepare_globals(namespace: Namespace, python2: bool) -> None:
    """Readies the namespace of a user's module.

    Repaired code defines the removed builtins that it uses by itself, so that no other module's namespace changes.
    """
    if python2:
        namespace[PYTHON2_MARK] = True


class GeneratedModules(SourceFileLoader):
    """For `sys.meta_path`, without the launcher: repairs the `_pb2` modules that protobuf would refuse."""

    @classmethod
    def find_spec(cls, name: str, path: Optional[Sequence[str]] = None, target: object = None) -> Optional[ModuleSpec]:
        spec = PathFinder.find_spec(name, path) if name.endswith("_pb2") else None
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return None
        spec.loader = loader = cls(name, str(spec.origin))
        return spec if old_protobuf.is_refused(loader.get_data(loader.path)) else None

    def get_code(self, fullname: str) -> CodeType:
        return compile_source(self.get_data(self.path), self.path, False)


def _is_python2(source: bytes) -> bool:
    from tf1compat._neighbours import python2_syntax

    try:
        python2_syntax.parse(importlib.util.decode_source(source), "<source>")
    except (SyntaxError, ValueError):
        return False
    return True


def _translate(source: bytes, path: str) -> Optional[CodeType]:
    """None for a file that only Python 3 can run."""
    from tf1compat._neighbours import python2_syntax

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python 2 had none of Python 3's complaints
        try:
            as_python3: Optional[ast.Module] = ast.parse(source, path)
        except SyntaxError:
            as_python3 = None
        if as_python3 is not None and python2_syntax.needs_python3(as_python3):
            return None
        try:
            tree, _ = python2_syntax.parse(importlib.util.decode_source(source), path)
        except UnicodeDecodeError:
            return None
        except SyntaxError:
            if as_python3 is None:
                raise
            return None
        return compile(_translate_tree(tree, path), path, "exec", dont_inherit=True)
