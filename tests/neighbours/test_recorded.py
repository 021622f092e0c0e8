"""Restored names against NumPy 1.18, SciPy 1.1 and Python 3.7."""

import pytest

from tests.neighbours import expressions
from tests.neighbours.support import approximately, load, recorded
from tf1compat import _neighbours
from tf1compat._catalog import python_names
from tf1compat._neighbours import modules

RESULTS = recorded("expressions")


@pytest.mark.parametrize("expression", expressions.read(), ids=lambda expression: expression[:50])
def test_expression_gives_the_old_result(expression, tmp_path):
    result = expressions.evaluate(
        expression, str(tmp_path), load, lambda text: _neighbours.compile_source(text.encode(), "script.py", False)
    )
    assert result == approximately(RESULTS[expression])


@pytest.mark.parametrize("path, names", recorded("names").items(), ids=list(recorded("names")))
def test_every_old_name_resolves_or_has_a_way_out(path, names):
    module, lost = load(path), []
    for name in names.split():
        try:
            getattr(module, name)
        except (AttributeError, RuntimeError) as error:
            if "was removed" not in f"{error} {_neighbours.hint(error)}":
                lost.append(name)
    assert lost == []


def test_every_row_resolves():
    rows = {**python_names.MODULES, **python_names.NAMES}
    lost = []
    for path, row in rows.items():
        top = path.partition(".")[0]
        if top in python_names.PACKAGES and not modules.exists(top):
            continue
        # Tk, the registry and TensorBoard are not on every machine.
        if not row.is_unsupported and not row.target.startswith(("tkinter", "winreg", "tensorboard")):
            module, _, name = path.rpartition(".")
            if path in python_names.MODULES:
                load(path)
            elif module not in python_names.NEVER_OVERLAID and not hasattr(_neighbours.load(module), name):
                lost.append(path)
    assert lost == []
