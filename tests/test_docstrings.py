"""Each public function has an example, and it is true. There, `tf` is `tensorflow.compat.v1` in a new graph."""

import doctest
import inspect

import pytest

import tf1compat
from tests.support import python
from tests.train.support import tf

PUBLIC = [name for name in tf1compat.__all__ if name != "errors"]


def example(name):
    return doctest.DocTestParser().get_doctest(
        inspect.getdoc(getattr(tf1compat, name)) or "", {"tf": tf, "tf1compat": tf1compat}, name, None, 0
    )


@pytest.mark.parametrize("name", PUBLIC)
def test_has_an_example_that_calls_it_and_shows_a_result(name):
    steps = example(name).examples
    assert any(f"tf1compat.{name}" in step.source for step in steps) and any(step.want for step in steps)


@pytest.mark.parametrize("name", [name for name in PUBLIC if name != "install"])
def test_the_example_is_true(name):
    with tf.Graph().as_default():
        assert doctest.DocTestRunner(verbose=False).run(example(name)).failed == 0


@pytest.mark.process
def test_the_example_of_install_is_true(tmp_path):
    """It changes the whole process."""
    script = tmp_path / "example.py"
    script.write_text(f"{tf1compat.install.__doc__!r}\nimport doctest\nprint(*doctest.testmod())\n")
    result = python(script)
    assert result.stdout == f"0 {len(example('install').examples)}\n", result.stdout + result.stderr
