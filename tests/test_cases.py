"""Whole TF1 scripts, unedited, against what TensorFlow 1.15.5 printed for them."""

import importlib.util
import json
import os
import re
import subprocess
import sys

import pytest

from tests.probes import kit
from tests.support import ROOT, needs_keras2

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def needs(source):
    optional = re.findall(r"(?m)^(?:from|import) (h5py|pandas|sklearn|tensorboard|yaml)\b", source)
    marks = [pytest.mark.skip(f"needs {name}") for name in optional if not importlib.util.find_spec(name)]
    return [*marks, needs_keras2] if "tf.keras." in source else marks


CASES = [
    pytest.param(case, id=case.stem, marks=needs(case.read_text()))
    for case in sorted((ROOT / "tests" / "cases").glob("*.py"))
]


@pytest.fixture(scope="module")
def server():
    command = [sys.executable, "-m", "tf1compat", "run", str(ROOT / "tests" / "case_server.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


@pytest.mark.parametrize("case", CASES)
def test_case(server, case, tmp_path):
    print(json.dumps([str(case), str(tmp_path)]), file=server.stdin, flush=True)
    assert server.stdout.readline() == "0\n", (tmp_path / "stderr").read_text()
    results = [line[7:] for line in (tmp_path / "stdout").read_text().splitlines() if line.startswith("RESULT ")]
    kit.assert_same(json.loads(results[-1]), json.loads(case.with_suffix(".json").read_text()), 1e-4, 1e-5)
