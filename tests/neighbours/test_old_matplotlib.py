import importlib

import pytest


@pytest.mark.parametrize("key", ["pgf.preamble", "text.latex.preamble"])
def test_a_preamble_may_be_a_list_of_lines(key):
    matplotlib = pytest.importorskip("matplotlib", minversion="3.3")
    importlib.import_module("tf1compat._neighbours.old_matplotlib")
    with matplotlib.rc_context():
        matplotlib.rcParams.update({key: ["first", "second"]})
        assert matplotlib.rcParams[key] == "first\nsecond"
        matplotlib.rcParams[key] = "whole"
        assert matplotlib.rcParams[key] == "whole"
