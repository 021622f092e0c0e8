"""Holds the view against what TensorFlow 1.15 gave for each probe."""

import contextlib
import functools
import json
import os
import re

import pytest

from tests.probes import kit
from tests.support import has_gpu, needs_keras2


@functools.lru_cache(maxsize=None)
def recorded(area):
    return json.loads((kit.RECORDED / f"{area}.json").read_text())


def pytest_generate_tests(metafunc):
    if "probe" not in metafunc.fixturenames:
        return
    # PROBE_AREAS=a,b imports those areas alone.
    areas = list(filter(None, os.environ.get("PROBE_AREAS", "").split(","))) or kit.areas()
    rows = [
        pytest.param(area, name, probe, id=f"{area}-{name}", marks=[needs_keras2] if hasattr(probe, "needs") else [])
        for area in areas
        for name, probe in kit.probes(area).items()
    ]
    metafunc.parametrize("area, name, probe", rows)


def drawing_on_the_cpu(op):
    """The records are the CPU's, and a GPU has other algorithms for these draws."""
    return "/cpu:0" if re.search("Multinomial|ParameterizedTruncatedNormal|RandomGamma", op.type) else op.device


def test_probe(tf1, area, name, probe):
    tolerances = getattr(probe, "rtol", 1e-4), getattr(probe, "atol", 1e-5)
    with tf1.device(drawing_on_the_cpu) if has_gpu() else contextlib.nullcontext():
        found = probe(tf1)
    kit.assert_same(kit.plain(found), recorded(area)[name], *tolerances)


@pytest.mark.parametrize("area", kit.areas())
def test_no_recorded_result_would_pass_on_garbage(area):
    assert [name for name, result in recorded(area).items() if kit.proves_nothing(result)] == []


def test_what_proves_nothing():
    dead = {"values": [[0.0, -0.0]], "gradients": [[1.0]], "trainable": ["w"]}
    assert all(map(kit.proves_nothing, [None, [], [None, {"a": 0}], float("nan"), [dead, ["w"]]]))
    assert not any(map(kit.proves_nothing, [False, [0, 1], "", [{**dead, "values": [[0.0, 0.5]]}]]))
