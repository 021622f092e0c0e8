"""Finding an object by its dotted name, as libraries with configuration files do."""

import pytest

from tests.support import cli

SCRIPT = """
import importlib, pydoc
import tensorflow as tf

assert pydoc.locate("tensorflow.train.AdamOptimizer") is tf.train.AdamOptimizer
assert pydoc.locate("tensorflow.contrib.rnn.AdamOptimizer") is None
for name in ("tensorflow.nn.nothing", "tf1compat.v1.nn.nothing"):
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        print(error.name)
"""


@pytest.mark.process
def test_a_missing_module_has_the_name_that_was_asked_for(tmp_path):
    (tmp_path / "main.py").write_text(SCRIPT)
    run = cli("run", tmp_path / "main.py")
    assert run.stdout.split() == ["tensorflow.nn.nothing", "tf1compat.v1.nn.nothing"], run.stderr
