"""`tensorflow.python.*` through the view."""

import importlib

import pytest

from tests.support import HAS_KERAS2, ROOT, after_original
from tf1compat import _catalog, errors


def private(path):
    return importlib.import_module(f"tf1compat.v1.{path}")


def listed_names():
    for root in ("compiler", "core", "python", "tools"):
        for path, entry in _catalog.walk(root):
            if not entry.is_module and not path.startswith(("python.keras", "python.layers")):
                yield path, entry


@after_original
def test_every_listed_name_resolves_or_is_known_to_be_gone(tf1):
    broken = []
    for path, entry in listed_names():
        module, _, name = path.rpartition(".")
        _, fate = _catalog.lookup(path)
        if name in ("DenseFeatures", "SequenceFeatures") and not HAS_KERAS2:
            continue
        if fate is None:
            broken.append(path)
        elif fate.status == _catalog.UNSUPPORTED:
            assert not hasattr(private(module), name), path
        elif "removed" not in fate.difference + entry.difference and not hasattr(private(module), name):
            broken.append(path)
    assert not broken, " ".join(broken)


@after_original
def test_a_package_that_a_module_used_to_hide_offers_the_names_of_both(tf1):
    assert private("python.compat.compat").forward_compatible(2019, 1, 1)
    assert private("python").compat.as_bytes("a") == b"a"
    assert private("python").summary.scalar is private("python.summary.summary").scalar


@after_original
def test_a_name_that_is_still_in_place_passes_through(tf1):
    real = importlib.import_module("tensorflow.python.ops.control_flow_ops")
    assert private("python.ops.control_flow_ops").with_dependencies is real.with_dependencies


@pytest.mark.parametrize(
    "module, name, public",
    [
        ("python.ops.nn_impl", "moments", "nn.moments"),
        ("python.ops.nn", "moments", "nn.moments"),
        ("python.ops.nn_impl", "fused_batch_norm", "nn.fused_batch_norm"),
        ("python.ops.nn_ops", "dropout", "nn.dropout"),
        ("python.ops.nn_ops", "top_k", "math.top_k"),
        ("python.ops.math_ops", "add", "math.add"),
        ("python.ops.math_ops", "matmul", "linalg.matmul"),
        ("python.ops.standard_ops", "clip_by_norm", "clip_by_norm"),
        ("python.ops.control_flow_ops", "cond", "cond"),
        ("python.framework.ops", "Tensor", "Tensor"),
    ],
)
def test_a_private_spelling_is_the_public_object(tf1, module, name, public):
    parent, _, public_name = public.rpartition(".")
    assert getattr(private(module), name) is getattr(getattr(tf1, parent) if parent else tf1, public_name)


def test_every_private_spelling_follows_a_public_name_that_is_replaced():
    strays = []
    for line in (ROOT / "tf1compat" / "_catalog" / "spellings-1.15.txt").read_text().splitlines():
        public, *spellings = line.split()
        if _catalog.lookup(public)[1].repair:
            strays += [path for path in spellings if _catalog.lookup(path)[1].status == _catalog.NATIVE]
    assert not strays


@after_original
def test_a_removed_name_says_so(tf1):
    with pytest.raises(errors.UnsupportedNameError, match="enter_eager_name_scope was private"):
        _ = private("python.framework.ops").enter_eager_name_scope
