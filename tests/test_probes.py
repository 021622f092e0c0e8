"""Holds the view against what TensorFlow 1.15 gave for each probe."""

import functools
import json
import os

import pytest

from tests.probes import kit
from tests.support import needs_keras2


@functools.lru_cache(maxsize=None)
def recorded(area):
    return json.loads((kit.RECORDED / f"{area}.json").read_text())


def pytest_generate_tests(metafunc):
    # PROBE_AREAS=a,b imports those areas alone.
    areas = list(filter(None, os.environ.get("PROBE_AREAS", "").split(","))) or kit.areas()
    rows = [
        pytest.param(area, name, probe, id=f"{area}-{name}", marks=[needs_keras2] if hasattr(probe, "needs") else [])
        for area in areas
        for name, probe in kit.probes(area).items()
    ]
    metafunc.parametrize("area, name, probe", rows)


def test_probe(tf1, area, name, probe):
    tolerances = getattr(probe, "rtol", 1e-4), getattr(probe, "atol", 1e-5)
    kit.assert_same(kit.plain(probe(tf1)), recorded(area)[name], *tolerances)
