"""Who gets the real Keras under `tf1compat run`, and where it is found."""

import os

import pytest

from tests.old_keras.support import FOLDER, needs_real_keras
from tests.support import after_original, cli, needs_keras2
from tf1compat import _old_keras

pytestmark = pytest.mark.process

_TRAINS = """
import sys
import numpy as np
import keras_applications.vgg16
import keras
import more_layers
from keras_preprocessing.text import Tokenizer

print(issubclass(keras.preprocessing.text.Tokenizer, Tokenizer), issubclass(more_layers.Twice, keras.layers.Layer))
model = keras.Sequential([keras.layers.Dense(1, input_dim=1), more_layers.Twice()])
model.compile("adam", "mse")
x = np.ones([2, 1])
report = [keras.callbacks.LambdaCallback(on_batch_end=lambda *_: print("step"))]
model.fit(x, x, batch_size=1, verbose=0, callbacks=report, validation_data=(x, x))
model.train_on_batch(x, x)
print("step")
model.fit_generator(iter(lambda: (x, x), None), 9, verbose=0, callbacks=report)
print("not stopped")
"""


def _with_path(folder):
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


@needs_real_keras
def test_a_library_the_companions_and_the_step_limit(tmp_path):
    packages = tmp_path / "site-packages"
    packages.mkdir()
    (packages / "more_layers.py").write_text("from keras.engine import Layer\nclass Twice(Layer): pass")
    (tmp_path / "script.py").write_text(_TRAINS)
    options = "--include", "more_layers", "--max-steps", 5
    run = cli("run", *options, tmp_path / "script.py", env={"PYTHONPATH": _with_path(packages)})
    assert (run.returncode, run.stdout.split()) == (0, ["True", "True", *["step"] * 5]), run.stderr
    assert "SyntaxWarning" not in run.stderr and "imitation" not in run.stderr


@needs_real_keras
def test_installed_over_the_keras_of_tensorflow(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, keras.backend as K, keras\n"
        "print(keras.__version__, sys.modules['keras'] is keras, K.eval(K.sum(K.ones((3,)))))\n"
        "try: K.tf.keras.layers.Dense\n"
        "except AttributeError as error: assert 'pip install' in str(error), error\n"
    )
    environment = {"PYTHONPATH": _with_path(FOLDER), _old_keras.VARIABLE: str(tmp_path), "TF_USE_LEGACY_KERAS": ""}
    run = cli("run", script, env=environment)
    assert (run.returncode, run.stdout) == (0, "2.2.4 True 3.0\n"), run.stderr


@after_original
@needs_keras2
def test_the_imitation_says_so_once(tmp_path):
    (tmp_path / "script.py").write_text("import keras\nfrom keras.layers import core\nprint(keras.__version__)")
    run = cli("run", tmp_path / "script.py", env={_old_keras.VARIABLE: str(tmp_path)})
    assert run.stdout == "2.2.4\n" and run.stderr.count("tf1compat setup --keras-only") == 1, run.stderr
