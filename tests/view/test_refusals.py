"""An unsupported name imports, and raises when it is used."""

import sys
import textwrap

import pytest

from tests.old_keras.support import needs_imitation
from tests.support import after_original, python
from tf1compat import _catalog, errors

V1 = "tf1compat.v1"
WAY_OUT = _catalog.lookup("contrib.ffmpeg")[1].way_out
IMPORTS = [
    f"from {V1}.contrib import rnn, ffmpeg as x",
    f"import {V1}.contrib.ffmpeg as x",
    f"from {V1}.contrib.ffmpeg import decode_audio as x",
    f"from {V1}.contrib.ffmpeg.ops.gen import decode_audio as x",
    f"import {V1}.contrib.ffmpeg.ops.gen as x",
    f"import importlib; x = importlib.import_module('{V1}.contrib.ffmpeg.ops')",
    f"import {V1}.contrib.ffmpeg; x = None",
]
pytestmark = [after_original, pytest.mark.usefixtures("tf1")]


def run(code):
    namespace = {}
    exec(textwrap.dedent(code), namespace)
    return namespace


@pytest.mark.parametrize("statement", IMPORTS[:-1])
@pytest.mark.parametrize(
    "use", ["x(1, name=2)", "x.y", "class A(x): pass", "x == 1", "2 * x", "[0][x]", "with x: pass"]
)
def test_the_import_succeeds_and_a_use_gives_the_way_out(statement, use):
    namespace = run(statement)
    assert type(namespace["x"]).refused is True and "ffmpeg" in repr(namespace["x"])
    with pytest.raises(errors.Error) as caught:
        exec(use, namespace)
    assert WAY_OUT in str(caught.value)


@pytest.mark.parametrize("statement", IMPORTS)
@pytest.mark.parametrize(
    "guard",
    [
        "try: {}\nexcept ImportError: x = 0",
        "try: {}\nexcept ModuleNotFoundError as error: x = 0",
        "try: {}\nexcept KeyError: pass\nexcept (OSError, ImportError): x = 0",
        "try: {}\nexcept: x = 0",
        "try:\n try: {}\n finally: len('')\nexcept Exception: x = 0",
        "def f():\n try: {}\n except ImportError: return 0\nx = f()",
        "from contextlib import suppress\nx = 0\nwith suppress(ImportError): {}",
    ],
)
def test_a_guarded_import_raises_even_after_an_unguarded_one(tf1, statement, guard):
    run(statement)
    assert run(guard.format(statement))["x"] == 0
    assert not hasattr(tf1.contrib, "ffmpeg") and [name for name in sys.modules if ".contrib.ffmpeg" in name] == []


@pytest.mark.parametrize(
    "code",
    [
        "try: {}\nexcept KeyError: pass",
        "try: {}\nfinally: ImportError",
        "try: import os\nexcept ImportError: pass\n{}",
        "try: import os\nexcept ImportError: pass\nelse: {}",
        "try: import not_there\nexcept ImportError: {}",
        "".join(f"name{number} = {number}\n" for number in range(300)) + "{}",
    ],
    ids=range(6),
)
def test_what_is_no_guard(code):
    assert run(code.format(IMPORTS[0]))["x"].refused


def test_nothing_is_an_instance_of_a_stand_in(tf1):
    from tf1compat.v1.contrib.opt import GGTOptimizer
    from tf1compat.v1.keras.utils import HDF5Matrix

    assert not isinstance([], HDF5Matrix) and isinstance([], (HDF5Matrix, list)) and not issubclass(list, HDF5Matrix)
    assert not isinstance(tf1.contrib.opt.NadamOptimizer(), GGTOptimizer)


def test_a_class_that_may_have_been_a_base_of_ours_does_not_deny_it(tf1):
    from tf1compat.v1.contrib.seq2seq.python.ops.beam_search_decoder import BeamSearchDecoderMixin

    assert not isinstance([], BeamSearchDecoderMixin)
    with pytest.raises(errors.UnsupportedError):
        issubclass(tf1.contrib.seq2seq.BeamSearchDecoder, BeamSearchDecoderMixin)


def test_a_star_import_raises_since_the_names_are_unknown():
    with pytest.raises(errors.UnsupportedImportError, match="ffmpeg"):
        run(f"from {V1}.contrib.ffmpeg import *")


@pytest.mark.parametrize(
    "module",
    [
        f"{V1}.keras.utils",
        f"{V1}.python.keras.utils.io_utils",
        pytest.param("tf1compat.restored.keras.utils", marks=needs_imitation),
    ],
)
def test_a_function_of_keras(module):
    statement = f"from {module} import HDF5Matrix as x"
    function = run(statement)["x"]
    with pytest.raises(errors.UnsupportedError, match="h5py"):
        function("data.h5", "images")
    assert run(f"try: {statement}\nexcept ImportError: x = 0")["x"] == 0


@pytest.mark.process
def test_under_the_launcher(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import tensorflow.contrib.ffmpeg\n"
        "from keras.utils import HDF5Matrix\n"
        "from tensorflow.contrib.gan.python import namedtuples\n"
        "from tensorflow.contrib import kafka, lite, linalg\n"
        "try: import tensorflow.contrib.ffmpeg\n"
        "except ImportError: print('fallback')\n"
        "try: from tensorflow.contrib import kafka\n"
        "except ImportError: print('fallback')\n"
        "try: namedtuples.GANModel\n"
        "except AttributeError as error: print('tensorflow-gan' in str(error))\n"
    )
    assert python("-m", "tf1compat", "run", str(script)).stdout.split() == ["fallback", "fallback", "True"]
