"""gast 0.2's classes for literals."""

import ast

import pytest

from tf1compat import _neighbours

KINDS = {"1": "Num", "2.5j": "Num", "'a'": "Str", "b'a'": "Bytes", "...": "Ellipsis", "True": "NameConstant", "x": ""}


@pytest.mark.parametrize("source", KINDS)
def test_a_literal_is_of_one_class(source):
    gast = _neighbours.load("gast")
    node = gast.parse(source).body[0].value
    assert {kind for kind in KINDS.values() if kind and isinstance(node, getattr(gast, kind))} == {KINDS[source]} - {""}


def test_a_literal_can_be_made():
    gast = _neighbours.load("gast")
    node = gast.List([gast.Num(n=3), gast.Str("a"), gast.NameConstant(None)], gast.Load())
    assert ast.literal_eval(gast.gast_to_ast(node)) == [3, "a", None]
