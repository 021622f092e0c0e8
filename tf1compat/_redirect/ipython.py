"""`%load_ext tf1compat`."""

import ast
import functools
from typing import Any

from tf1compat import _neighbours, _redirect, errors
from tf1compat._redirect import reporting, sources


class _CellRepairs:
    def visit(self, tree: ast.Module) -> ast.Module:
        return _neighbours.repair_tree(tree)


def _hint_after_cell(result: Any) -> None:
    error = result and (result.error_before_exec or result.error_in_exec)
    if error:
        reporting.print_hint(error, in_notebook=True)


def _tensorflow_version(line: str) -> None:
    """Colab's way to choose a release, which Colab itself now refuses for 1.x."""
    wanted = line.partition("#")[0].strip()
    if wanted and wanted.partition(".")[0] != "1":
        raise errors.InvalidValueError(
            f"tf1compat gives TensorFlow 1.x, not {wanted}. For that, restart without `%load_ext tf1compat`."
        )
    print("TensorFlow 1.x selected, through tf1compat.")


def _run_spaced_magic(shell: Any, line: str) -> object:
    name, _, arguments = line.strip().partition(" ")
    return shell.run_line_magic(name, arguments) if name else None


def load(shell: Any) -> None:
    _redirect.install()
    sources.prepare(shell.user_ns)
    shell.register_magic_function(_tensorflow_version, magic_name="tensorflow_version")
    # IPython 5, which Colab long had, took `% name` for `%name`. Later ones look for a magic without a name.
    shell.register_magic_function(functools.partial(_run_spaced_magic, shell), magic_name="")
    if not any(isinstance(transformer, _CellRepairs) for transformer in shell.ast_transformers):
        shell.ast_transformers.append(_CellRepairs())
        shell.events.register("post_run_cell", _hint_after_cell)
