"""Pickles pass between TensorFlow 1.15 and the view. 1.15 wrote `things-1.15.pickle`, and what each thing did."""

import copy
import functools
import importlib
import io
import json
import os
import pickle
import pickletools
import subprocess

import pytest

from tests.pickling import things
from tests.probes import kit
from tests.support import REAL_REFERENCE, ROOT, after_original, cli, needs_keras2
from tf1compat._catalog import homes

RECORDED = pickle.loads((ROOT / "tests" / "data" / "things-1.15.pickle").read_bytes())
NAMES = [pytest.param(name, marks=[needs_keras2] if name.startswith("keras") else []) for name in things.THINGS]
PUBLIC = "tensorflow._api.v1.compat.v1"


def named_in(content):
    return [homes.Address(*text.split()) for op, text, _ in pickletools.genops(content) if op.name == "GLOBAL"]


@pytest.mark.parametrize("name", NAMES)
def test_what_the_original_wrote_works(tf1, name):
    content, expected = RECORDED[name]
    kit.assert_same(things.used(tf1, name, content), expected, 1e-4, 1e-5)


@after_original
@pytest.mark.parametrize("name", NAMES)
def test_what_the_view_wrote_works_and_names_no_newer_module(tf1, name):
    content = things.written(tf1, name)
    kit.assert_same(things.used(tf1, name, content), RECORDED[name][1], 1e-4, 1e-5)
    known = {*homes.paths(), *(found for old, _ in RECORDED.values() for found in named_in(old))}
    unknown = [found for found in named_in(content) if found not in known]
    assert [found for found in unknown if not found.module.startswith((PUBLIC, "builtins"))] == []


@pytest.mark.process
@pytest.mark.skipif(not REAL_REFERENCE, reason="needs an interpreter with TensorFlow 1.15")
@needs_keras2
def test_the_original_reads_what_the_view_wrote(tf1, tmp_path):
    (tmp_path / "things").write_bytes(pickle.dumps({name: things.written(tf1, name) for name in things.THINGS}, 3))
    command = [REAL_REFERENCE, "-m", "tests.pickling.things", "read", str(tmp_path / "things")]
    printed = json.loads(subprocess.check_output(command, cwd=str(ROOT), env={**os.environ, "TF2_BEHAVIOR": "0"}))
    kit.assert_same(printed, {name: expected for name, (_, expected) in RECORDED.items()}, 1e-4, 1e-5)


@after_original
def test_every_function_and_class_that_pickled_still_does(tf1):
    lost = []
    for path in homes.paths().values():
        try:
            value = functools.reduce(getattr, path.split("."), tf1)
        except AttributeError:  # unsupported
            continue
        try:
            assert pickle.loads(pickle.dumps(value)) is value
        except (AssertionError, AttributeError, pickle.PicklingError):
            lost.append(path)
    assert lost == []


def test_a_function_is_one_object_under_all_its_names(tf1):
    assert tf1.sigmoid is tf1.nn.sigmoid is tf1.math.sigmoid and tf1.exp is tf1.math.exp


def test_every_unpickler_gives_the_repaired_function(tf1):
    class Own(pickle.Unpickler):
        pass

    content = b"ctensorflow.python.ops.nn_ops\ndropout\n."
    loaded = [pickle.load(io.BytesIO(content)), Own(io.BytesIO(content)).load(), pickle._loads(content)]
    assert loaded == [tf1.nn.dropout] * 3
    assert pickle.loads(pickle.dumps(pickle.loads)) is pickle.loads


@pytest.mark.parametrize("module", ["tensorflow.python.ops.nn_ops", "tensorflow.contrib.nothing", PUBLIC])
def test_a_name_that_never_was_is_an_error(tf1, module):
    with pytest.raises((AttributeError, ImportError), match="nothing"):
        pickle.loads(f"c{module}\nnothing\n.".encode())


@needs_keras2
def test_a_copy_of_a_keras_optimizer_keeps_its_settings(tf1):
    twin = copy.deepcopy(tf1.keras.optimizers.Adam(0.5, clipnorm=2.0))
    assert (twin.get_config()["learning_rate"], twin.clipnorm) == (0.5, 2.0)


@needs_keras2
@pytest.mark.parametrize("name", ["keras_crossentropy", "keras_ftrl", "keras_sparse_loss"])
def test_a_pickle_has_no_setting_that_the_original_refuses(tf1, name):
    texts = {text for _, text, _ in pickletools.genops(things.written(tf1, name))}
    assert not texts & {"axis", "beta", "ignore_class"}


@after_original
def test_the_class_of_the_regularizers_is_found_without_being_asked_for(tf1):
    """Only then does it get its old name along with `l2`. Other tests have asked for it, so pickling would not tell."""
    assert "L1L2" in vars(importlib.import_module("tf1compat._legacy.keras.regularizers"))


@after_original
def test_a_regularizer_that_was_pickled_as_a_call_loads(tf1):
    loaded = pickle.loads(f"c{PUBLIC}.keras.regularizers\nl2\n(F0.5\ntR.".encode())
    assert loaded.get_config() == {"l1": 0, "l2": 0.5}


@pytest.mark.process
def test_a_script_loads_before_it_imports_tensorflow(tf1, tmp_path):
    (tmp_path / "kept").write_bytes(pickle.dumps([tf1.nn.dropout, tf1.contrib.training.HParams(rate=0.5)]))
    (tmp_path / "script.py").write_text(
        "import pickle\nfunction, hparams = pickle.load(open('kept', 'rb'))\n"
        "import tensorflow as tf\nprint(function is tf.nn.dropout, hparams.rate)"
    )
    done = cli("run", "script.py", cwd=tmp_path)
    assert done.stdout == "True 0.5\n", done.stderr
