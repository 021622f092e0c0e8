"""A model that tf.keras 1.15 saved on Python 3.7 opens under the view."""

import json
import sys

import numpy as np
import pytest

from tests.lambdas.records import FOLDER, converted, load, recorded
from tests.support import after_original, needs_keras2, python
from tf1compat import errors

pytestmark = [after_original, needs_keras2, pytest.mark.filterwarnings("ignore:training is not loaded")]

RECORD = FOLDER / "tf-keras-1.15.json"
(SAVED,) = json.loads(RECORD.read_text())


def with_function(dump):
    """The model's first layer alone, with another function."""
    model = json.loads(SAVED["model"])
    del model["config"]["layers"][1:]
    model["config"]["layers"][0]["config"]["function"] = dump
    return json.dumps(model)


@pytest.mark.process
def test_it_predicts_as_on_115_and_again_after_saving(tmp_path):
    script = """if True:
        import json, sys, numpy, tf1compat
        tf1compat.install()
        from tensorflow.keras.models import load_model, model_from_json
        (saved,) = json.load(open(sys.argv[1]))
        model = model_from_json(saved["model"])
        model.save("again.h5")
        print([one.predict(numpy.float32(saved["inputs"])).tolist() for one in (model, load_model("again.h5"))])
    """
    finished = python("-c", script, RECORD, cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    np.testing.assert_allclose(json.loads(finished.stdout.splitlines()[-1]), [SAVED["outputs"]] * 2, rtol=1e-5)


def test_the_user_supplies_what_cannot_be_translated(tf1):
    model = with_function(recorded("2.7", "while"))
    with pytest.raises(errors.UnsupportedError, match="'steer.function'"):
        tf1.keras.models.model_from_json(model)
    loaded = tf1.keras.models.model_from_json(model, {"steer.function": lambda x: x * 2})
    assert loaded.predict(np.float32([[1, 2, 3]])).tolist() == [[2, 4, 6]]


def test_globals_come_from_the_user_before_the_view(tf1, monkeypatch):
    config = json.loads(SAVED["model"])["config"]["layers"][-1]["config"]
    found = tf1.keras.layers.Lambda.from_config(config).function.__globals__
    assert found["tf"] is tf1 and found["K"] is tf1.keras.backend
    monkeypatch.setitem(sys.modules, "training", type(sys)("training"))
    sys.modules["training"].K = "the module's"
    found = tf1.keras.layers.Lambda.from_config(config, {"tf": "given"}).function.__globals__
    assert (found["tf"], found["K"]) == ("given", "the module's")


def test_python2_floors_integer_tensors_and_sizes_only(tf1):
    divide = load(converted(recorded("2.7", ": x / y")), {})
    quotients = [divide(tf1.constant([-7]), [2]), divide(-7, tf1.constant(2)), divide(tf1.constant(-7.0), 2)]
    with tf1.Session() as session:
        assert session.run(quotients) == [[-4], -4, -3.5]
    assert divide(tf1.Dimension(7), 2) == 3
