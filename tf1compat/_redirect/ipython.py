"""`%load_ext tf1compat`."""

import ast
from typing import Any

from tf1compat import _neighbours, _redirect
from tf1compat._redirect import reporting, sources


class _CellRepairs:
    def visit(self, tree: ast.Module) -> ast.Module:
        return _neighbours.repair_tree(tree)


def _hint_after_cell(result: Any) -> None:
    error = result and (result.error_before_exec or result.error_in_exec)
    if error:
        reporting.print_hint(error)


def load(shell: Any) -> None:
    _redirect.install()
    sources.prepare(shell.user_ns)
    if not any(isinstance(transformer, _CellRepairs) for transformer in shell.ast_transformers):
        shell.ast_transformers.append(_CellRepairs())
        shell.events.register("post_run_cell", _hint_after_cell)
